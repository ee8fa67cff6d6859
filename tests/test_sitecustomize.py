from bayes_ui.worker_site import sitecustomize
from bayes_ui.worker_site.sitecustomize import BytecodeCache


def serialize_cache(sources_by_path):
    cache = BytecodeCache(b"")
    for path, source in sources_by_path.items():
        cache.compile_source(path, source)
    return cache.serialize_changes()


def run_source(cache, path, source):
    exec(cache.compile_source(path, source), namespace := {})
    return namespace["value"]


def test_bytecode_cache_compiles_nothing_on_second_start(monkeypatch):
    cache = BytecodeCache(serialize_cache({"a.py": b"value = 1"}))
    monkeypatch.setattr(sitecustomize, "compile", None, raising=False)
    assert run_source(cache, "a.py", b"value = 1") == 1
    assert cache.serialize_changes() is None


def test_bytecode_cache_replaces_changed_source_and_drops_unused_entries():
    cache = BytecodeCache(serialize_cache({"a.py": b"value = 1", "removed.py": b"value = 3"}))
    assert run_source(cache, "a.py", b"value = 2") == 2
    assert b"removed.py" not in cache.serialize_changes()
