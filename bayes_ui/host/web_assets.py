"""The front end's files: bayes_ui/web, plotly.js and Streamlit's own. No other host is needed."""

from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from bayes_ui.host.static_cache import MEDIA_TYPES, StaticFile
from bayes_ui.host.streamlit_internals import list_hashed_files, read_index_html

# Read at import, so that they match the running Python even after a `git pull`.
_ASSETS = {
    file.name: file.read_bytes() for file in sorted((files("bayes_ui") / "web").iterdir(), key=str)
}
_PLOTLY_PATH = Path(str(files("plotly")), "package_data", "plotly.min.js")
_ASSET_HASH = sha256(b"".join([version("plotly").encode(), *_ASSETS.values()])).hexdigest()[:12]

ASSET_PATH = f"stage/web/{_ASSET_HASH}"
STYLE_SHEET = "".join(
    content.decode() for name, content in _ASSETS.items() if name.endswith(".css")
)
LAYOUT_SCRIPT = _ASSETS["first_paint_layout.js"].decode()
MODULE_NAMES = [
    name
    for name in _ASSETS
    if name.endswith(".js") and name not in ("worker.js", "first_paint_layout.js")
]


def create_static_files() -> dict[str, StaticFile]:
    """Return the files by URL path, and start to compress those that a first visit waits for."""
    paths = list_hashed_files() | {f"{ASSET_PATH}/plotly.js": _PLOTLY_PATH}
    static_files = {
        f"{ASSET_PATH}/{name}": StaticFile.from_bytes(name, content)
        for name, content in _ASSETS.items()
        if name.endswith(".js")
    } | {
        url_path: StaticFile.from_path(path)
        for url_path, path in paths.items()
        if path.suffix in MEDIA_TYPES
    }
    index_html = read_index_html()
    for url_path, file in static_files.items():
        if url_path.startswith(ASSET_PATH) or url_path in index_html:
            file.start_compression()
    return static_files
