import pytest

from bayes_core import SingularError
from bayes_ui.host.analysis.cache import ResultCache


def test_result_cache_evicts_least_recently_used_within_max_bytes():
    cache = ResultCache(max_bytes=2500)
    for key in "abac":
        cache.get_or_compute(key, lambda: bytes(1000))
    assert cache.used_bytes <= 2500
    assert [len(cache.get_or_compute(key, bytes)) for key in "acb"] == [1000, 1000, 0]


def test_result_cache_returns_oversized_result_without_storing_it():
    cache = ResultCache(max_bytes=100)
    assert len(cache.get_or_compute("a", lambda: bytes(1000))) == 1000
    assert cache.used_bytes == 0


def test_result_cache_computes_again_after_exception():
    cache = ResultCache(max_bytes=100)
    with pytest.raises(ZeroDivisionError):
        cache.get_or_compute("a", lambda: 1 / 0)
    assert cache.get_or_compute("a", lambda: 1) == 1


def test_result_cache_raises_input_error_again_without_computing():
    cache = ResultCache(max_bytes=1000)

    def fail():
        raise SingularError("Cause.", "Remedy.")

    for compute in fail, lambda: 1:
        with pytest.raises(SingularError, match=r"Cause\. Remedy\."):
            cache.get_or_compute("a", compute)
