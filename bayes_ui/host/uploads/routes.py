"""The routes that receive, keep alive and remove an upload, and that download its predictions."""

import os
from collections.abc import AsyncIterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from typing import Annotated

from anyio import CapacityLimiter, fail_after, to_thread
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import BaseRoute, Route
from starlette.types import Message, Receive, Scope, Send

from bayes_core import InputError
from bayes_core.tables.limits import MAX_MEGABYTES, MEGABYTE
from bayes_ui.framework.protocol import ClientState
from bayes_ui.framework.validation import Bounds, Identifier, InvalidRequestError, parse_json_record
from bayes_ui.host.jobs import JobCancelledError, JobProgress, JobRegistry, run_in_thread
from bayes_ui.host.request_validation import is_cross_origin, read_limited_body
from bayes_ui.host.uploads.allocator import pin_malloc_thresholds
from bayes_ui.host.uploads.memory import estimate_test_row_bytes
from bayes_ui.host.uploads.predictions import (
    PREDICTIONS_ROUTE,
    TEST_PREDICTIONS_ROUTE,
    stream_predictions,
)
from bayes_ui.host.uploads.store import (
    StoreFullError,
    UploadNotFoundError,
    UploadStore,
    estimate_peak_bytes,
)
from bayes_ui.penguins.state import Rejection
from bayes_ui.penguins.url_keys import parse_client_state

BUDGET_VARIABLE, DEFAULT_BUDGET_MEGABYTES = "BAYES_TABLE_MEMORY", 330
TRANSFER_TIMEOUT_SECONDS = 60  # a transfer that stalls this long is aborted, to free its memory
MAX_HEADER_BYTES = 1000


@dataclass(frozen=True)
class UploadHeader:
    """The first line of an upload's body, as JSON. Proxies may drop custom HTTP headers."""

    size: Annotated[int, Bounds(0, 2**63)]  # of the file, in bytes
    replaces: Identifier = ""  # the token of the upload that this one replaces
    is_test_file: bool = False


@dataclass(frozen=True)
class TokenRequest:
    token: Identifier


@dataclass(frozen=True)
class DownloadRequest(ClientState):
    client_id: Identifier = ""  # if set, a long fit answers 202 until it is done


def read_budget_bytes() -> int:
    text = os.environ.get(BUDGET_VARIABLE, "").strip() or str(DEFAULT_BUDGET_MEGABYTES)
    if not (text.isascii() and text.isdigit()):
        raise SystemExit(
            f"{BUDGET_VARIABLE} is {text!r}. Give a whole number of megabytes, such as 2000."
        )
    return int(text) * MEGABYTE


UPLOAD_STORE = UploadStore(read_budget_bytes())
# Work on uploads has a queue of its own, so that it delays no other request.
UPLOAD_LIMITER = CapacityLimiter(1)
_DOWNLOAD_LIMITER = CapacityLimiter(1)  # concurrent downloads take turns, one block each
_download_jobs = JobRegistry[None]()


def create_upload_routes(prefix: str) -> list[BaseRoute]:
    handlers = {
        "stage/table": _receive_upload,
        "stage/table/room": _check_capacity,
        "stage/table/keep": _postpone_expiry,
        "stage/table/remove": _remove_upload,
        PREDICTIONS_ROUTE: _download_predictions,
        TEST_PREDICTIONS_ROUTE: _download_predictions,
    }
    # Streamlit's gzip level takes five times as long on a table, for a response only 7 % smaller.
    middleware = [Middleware(GZipMiddleware, compresslevel=1)]
    return [
        Route(prefix + path, handler, methods=["POST"], middleware=middleware)
        for path, handler in handlers.items()
    ]


def create_busy_response() -> Response:
    """Ask the browser to retry, because transfers are using the memory that its table needs."""
    return Response(status_code=503, headers={"retry-after": "1"})


async def _check_capacity(request: Request) -> Response:
    """Reject a file by its size, before the browser sends its content."""
    if is_cross_origin(request):
        return _create_rejection_response("origin", 403)
    if not (header := await _parse_body(request, UploadHeader)):
        return _create_rejection_response("lost", 400)
    if header.size > MAX_MEGABYTES * MEGABYTE:
        return _create_rejection_response("large", 413)
    try:
        UPLOAD_STORE.check_capacity(header.size, header.replaces)
    except StoreFullError:
        return _create_rejection_response("full", 503)
    return JSONResponse({})


async def _receive_upload(request: Request) -> Response:
    if is_cross_origin(request):
        return _create_rejection_response("origin", 403)
    pin_malloc_thresholds()
    file, chunks = BytesIO(), request.stream()

    async def read_chunk() -> bytes:
        with fail_after(TRANSFER_TIMEOUT_SECONDS):
            return await anext(chunks, b"")

    try:
        start = b""
        while (
            b"\n" not in start and len(start) < MAX_HEADER_BYTES and (chunk := await read_chunk())
        ):
            start += chunk
        header_line, _, first_bytes = start.partition(b"\n")
        header = parse_json_record(header_line, UploadHeader)
        if header.size > MAX_MEGABYTES * MEGABYTE:
            return _create_rejection_response("large", 413)
        with UPLOAD_STORE.reserve_incoming_file(header.size, header.replaces):
            file.write(first_bytes)
            while file.tell() <= header.size and (chunk := await read_chunk()):
                file.write(chunk)
            if file.tell() != header.size:
                return _create_rejection_response("lost", 400)
            peak_bytes = await to_thread.run_sync(estimate_peak_bytes, content := file.getvalue())
            retained_bytes = 0
            if header.is_test_file:
                retained_bytes = await to_thread.run_sync(estimate_test_row_bytes, content)
        token = UPLOAD_STORE.add_upload(content, peak_bytes, header.replaces, retained_bytes)
        return JSONResponse({"token": token})
    except StoreFullError:
        return _create_rejection_response("full", 503)
    except ClientDisconnect, TimeoutError, InvalidRequestError:
        return _create_rejection_response("lost", 400)


async def _postpone_expiry(request: Request) -> Response:
    if not (body := await _parse_body(request, TokenRequest)):
        return Response(status_code=400)
    return Response(status_code=204 if UPLOAD_STORE.postpone_expiry(body.token) else 410)


async def _remove_upload(request: Request) -> Response:
    if not (body := await _parse_body(request, TokenRequest)):
        return Response(status_code=400)
    UPLOAD_STORE.remove_upload(body.token)
    return Response(status_code=204)


async def _download_predictions(request: Request) -> Response:
    if not (client_state := await _parse_body(request, DownloadRequest)):
        return Response(status_code=400)
    state, _ = parse_client_state(client_state)
    reservation, is_test_file = ExitStack(), request.url.path.endswith(TEST_PREDICTIONS_ROUTE)
    start_stream = partial(stream_predictions, UPLOAD_STORE, state, is_test_file=is_test_file)

    def prepare_download() -> None:
        """Cache the table and its fit. This job may be abandoned, so it keeps no reservation."""
        with ExitStack() as temporary_reservation:
            start_stream(temporary_reservation)

    try:
        if client_state.client_id:
            key = client_state, is_test_file
            outcome = await _download_jobs.poll_job(key, key, prepare_download, UPLOAD_LIMITER)
            if isinstance(outcome, JobProgress):
                return Response(status_code=202)
        blocks = await run_in_thread(partial(start_stream, reservation), UPLOAD_LIMITER)
    except StoreFullError, JobCancelledError:
        return create_busy_response()
    except UploadNotFoundError:
        return Response(status_code=410)
    except InputError:
        return Response(status_code=400)

    async def iterate_blocks() -> AsyncIterator[bytes]:
        while block := await run_in_thread(partial(next, blocks, b""), _DOWNLOAD_LIMITER):
            yield block

    return _PredictionsResponse(iterate_blocks(), reservation)


class _PredictionsResponse(StreamingResponse):
    """Closes `reservation` when the response completes, fails or times out."""

    def __init__(self, content: AsyncIterator[bytes], reservation: ExitStack) -> None:
        super().__init__(content, media_type="text/csv", headers={"cache-control": "no-store"})
        self.reservation = reservation

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_timeout(message: Message) -> None:
            with fail_after(TRANSFER_TIMEOUT_SECONDS):
                await send(message)

        # After an error the body is left unterminated, so the browser rejects the partial file.
        with self.reservation, suppress(TimeoutError, ClientDisconnect, InputError):
            await super().__call__(scope, receive, send_with_timeout)


def _create_rejection_response(rejection: Rejection, status_code: int) -> Response:
    return JSONResponse({"rejection": rejection}, status_code)


async def _parse_body[Record](request: Request, record_type: type[Record]) -> Record | None:
    """Return None for a cross-origin, oversized, interrupted or malformed request."""
    try:
        body = None if is_cross_origin(request) else await read_limited_body(request)
        return parse_json_record(body or b"", record_type)
    except ClientDisconnect, InvalidRequestError:
        return None
