"""The `stage/frame` route, which runs the reducer. It needs no Streamlit session."""

import logging
import time
from collections import defaultdict
from dataclasses import replace
from functools import partial
from typing import Any

from anyio import CapacityLimiter
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from bayes_ui.framework.protocol import Page, RenderReply, RenderRequest
from bayes_ui.framework.reducer import get_page, reduce_request, serialize_error, serialize_reply
from bayes_ui.framework.validation import InvalidRequestError, parse_json_record
from bayes_ui.host.analysis.page import uses_upload
from bayes_ui.host.jobs import JobCancelledError, JobProgress, JobRegistry, run_in_thread
from bayes_ui.host.pages import PAGES
from bayes_ui.host.request_validation import MAX_BODY_BYTES, is_cross_origin, read_limited_body
from bayes_ui.host.runtime import get_release_hash
from bayes_ui.host.uploads.routes import UPLOAD_LIMITER, create_busy_response
from bayes_ui.host.uploads.store import StoreFullError

ACTION_TIMEOUT_SECONDS = 1.0
CROSS_ORIGIN_MESSAGE = (
    "The server refused a request whose Origin does not match its Host. If the app is behind a "
    "proxy, the proxy must pass the Host header on."
)
# One queue for each page, and one for all previews. More threads would only share the GIL.
RENDER_LIMITERS: defaultdict[str, CapacityLimiter] = defaultdict(lambda: CapacityLimiter(2))


class ClientTracker:
    def __init__(self) -> None:
        self._last_client_id, self._last_change_time = "", -1.0

    def record_request(self, client_id: str) -> None:
        if client_id != self._last_client_id:
            self._last_client_id, self._last_change_time = client_id, time.monotonic()

    def has_concurrent_clients(self) -> bool:
        """Whether two clients have sent requests within the last second."""
        return time.monotonic() - self._last_change_time < 1


_client_tracker = ClientTracker()
_jobs = JobRegistry[tuple[RenderReply, float]]()
logger = logging.getLogger(__name__)


async def handle_render_request(http_request: Request) -> Response:
    if is_cross_origin(http_request):
        return _create_error_response(InvalidRequestError(CROSS_ORIGIN_MESSAGE), 403)
    try:
        body = await read_limited_body(http_request)
        if body is None:
            error = InvalidRequestError(f"The request is over {MAX_BODY_BYTES:,} bytes.")
            return _create_error_response(error, 413)
        request = parse_json_record(body, RenderRequest)
        outcome = await _poll_render_job(request)
    except JobCancelledError:
        return JSONResponse({"is_cancelled": True})
    except InvalidRequestError as error:
        return _create_error_response(error, 400)
    except StoreFullError:
        return create_busy_response()
    except ClientDisconnect:
        return Response(status_code=400)
    except Exception:  # a JSON reply tells the browser not to send the same actions again
        logger.exception("A render failed.")
        return _create_error_response(InvalidRequestError("The server failed."), 500)

    if isinstance(outcome, JobProgress):
        return JSONResponse({"progress": vars(outcome)}, 202)
    reply, render_ms = outcome
    # Throttle drags while several clients are active, so that one cannot monopolize the CPU.
    _client_tracker.record_request(request.client_id)
    throttle_ms = round(2 * render_ms) if _client_tracker.has_concurrent_clients() else 0
    reply = replace(reply, release=get_release_hash(), throttle_ms=throttle_ms)
    return Response(serialize_reply(reply), media_type="application/json")


async def _poll_render_job(request: RenderRequest) -> tuple[RenderReply, float] | JobProgress:
    """A request without a `client_id` cannot be polled, so it waits for its result."""
    render = partial(_time_reducer, get_page(PAGES, request.page), request)
    is_preview = request.preview_action is not None
    if uses_upload(request):
        limiter = UPLOAD_LIMITER
    else:
        limiter = RENDER_LIMITERS["previews" if is_preview else request.page]
    if not request.client_id:
        return await run_in_thread(render, limiter)
    # A preview must not cancel the fit that it needs. Each page has its own action queue, which
    # repeats a cancelled request, so two pages with one key would cancel each other for ever.
    key = request.client_id, request.page, is_preview
    return await _jobs.poll_job(key, request, render, limiter, is_preview)


def _time_reducer(page: Page[Any], request: RenderRequest) -> tuple[RenderReply, float]:
    """Return the reply, and the CPU time that it took in milliseconds."""
    start = time.thread_time()
    reply = reduce_request(page, request, ACTION_TIMEOUT_SECONDS)
    return reply, 1000 * (time.thread_time() - start)


def _create_error_response(error: InvalidRequestError, status_code: int) -> Response:
    body = serialize_error(error, get_release_hash())
    return Response(body, status_code, media_type="application/json")
