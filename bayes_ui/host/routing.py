"""The app's routes and middleware, under the server's path prefix."""

from io import BytesIO

import segno
import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from bayes_ui.framework.share import MAX_QR_BYTES
from bayes_ui.host.index_page import IndexPageMiddleware
from bayes_ui.host.render_route import handle_render_request
from bayes_ui.host.request_validation import RestoreHostPortMiddleware, is_cross_origin
from bayes_ui.host.runtime import create_runtime_routes
from bayes_ui.host.static_cache import StaticCacheMiddleware
from bayes_ui.host.uploads.routes import create_upload_routes
from bayes_ui.host.web_assets import create_static_files


def create_routes() -> list[BaseRoute]:
    prefix = _get_path_prefix()
    return [
        Route(f"{prefix}stage/frame", handle_render_request, methods=["POST"]),
        Route(f"{prefix}stage/qr", _serve_qr_code),
        *create_upload_routes(prefix),
        *create_runtime_routes(prefix),
    ]


def create_middleware() -> list[Middleware]:
    prefix = _get_path_prefix()
    static_files = {prefix + path: file for path, file in create_static_files().items()}
    return [
        Middleware(RestoreHostPortMiddleware),
        Middleware(IndexPageMiddleware, {prefix: "playground", f"{prefix}penguins": "penguins"}),
        Middleware(StaticCacheMiddleware, static_files),
    ]


def _get_path_prefix() -> str:
    base_path = st.get_option("server.baseUrlPath").strip("/")
    return f"/{base_path}/" if base_path else "/"


def _serve_qr_code(request: Request) -> Response:
    url = request.query_params.get("link", "")
    if is_cross_origin(request) or not 0 < len(url.encode()) <= MAX_QR_BYTES:
        return Response(status_code=400)
    image = BytesIO()
    segno.make_qr(url, error="l").save(image, "svg", border=3, light="#fff", omitsize=True)
    return Response(image.getvalue(), media_type="image/svg+xml")
