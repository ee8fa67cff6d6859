"""Serves the runtime: a manifest that is never cached, and immutable files."""

import asyncio

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from bayes_ui.host.runtime.archive import build_app_archive, get_release_hash
from bayes_ui.host.runtime.loader import create_runtime_loader
from bayes_ui.host.static_cache import StaticFile

RUNTIME_PATH = "stage/runtime/"
APP_ARCHIVE = "app.zip"
NO_STORE_HEADERS = {"Cache-Control": "no-store"}


def create_runtime_routes(prefix: str) -> list[BaseRoute]:
    """`prefix` starts and ends with a slash, as "/" and "/base/" do."""
    loader = create_runtime_loader()
    if loader and not loader.allow_download:  # only a download waits for a visitor
        loader.ensure_loading()
    app_archive = StaticFile.from_bytes(APP_ARCHIVE, build_app_archive())
    app_archive.start_compression()

    async def serve_manifest(_: Request) -> Response:
        """Its URLs are relative to the app's base URL, which a proxy may have changed."""
        is_loading = loader is not None and loader.ensure_loading()
        if not loader or not loader.runtime:
            state = "preparing" if is_loading else "unavailable"
            return JSONResponse({"state": state}, headers=NO_STORE_HEADERS)
        urls = {
            "runtime": f"{RUNTIME_PATH}{loader.runtime.version}/",
            "app": f"{RUNTIME_PATH}{get_release_hash()}/{APP_ARCHIVE}",
        }
        return JSONResponse(
            {"state": "ready", "release": get_release_hash(), **urls}, headers=NO_STORE_HEADERS
        )

    async def serve_file(request: Request) -> Response:
        version, name = request.path_params["version"], request.path_params["name"]
        if (version, name) == (get_release_hash(), APP_ARCHIVE):
            return app_archive.create_response(request.scope)
        # The manifest may have come from another replica, before this one has loaded.
        while loader and loader.ensure_loading() and not await request.is_disconnected():
            await asyncio.sleep(0.1)
        runtime = loader.runtime if loader else None
        if runtime and version == runtime.version and name in runtime.files:
            return runtime.files[name].create_response(request.scope)
        return Response(status_code=404, headers=NO_STORE_HEADERS)

    return [
        Route(f"{prefix}{RUNTIME_PATH}manifest.json", serve_manifest),
        Route(f"{prefix}{RUNTIME_PATH}{{version}}/{{name}}", serve_file),
    ]
