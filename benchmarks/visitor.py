"""Sends the requests that a browser does, cheaply enough to simulate hundreds of visitors."""

import asyncio
import gzip
import json
import re
import time

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from bayes_ui.framework.actions import serialize_action

CONNECTION_COUNT = 6  # a browser's limit for one host
MAX_PREVIEWS_IN_FLIGHT = 3  # as in web/action_queue.js
MOVES_PER_SECOND = 60
VISIBLE_PARTS = "surface", "details"


class Visitor:
    """`page_path` is "" for the playground, or "penguins"."""

    def __init__(self, port, page_path="", url_query=""):
        self.port, self.page_path, self.url_query = port, page_path, url_query
        self.first_picture_seconds = None  # set by `load_page`
        self._idle_connections, self._throttle_seconds = [], 0.0

    async def load_page(self, file_paths):
        """Fetch the HTML and `file_paths`, and run the page. Return the seconds that all took."""
        start, file_paths = time.perf_counter(), iter(file_paths)
        html = await self._send_request(f"GET /{self.page_path}?{self.url_query}")
        has_first_paint = b'data-testid="first-paint"' in html
        html_seconds = time.perf_counter() - start
        await asyncio.gather(*(self._fetch_files(file_paths) for _ in range(CONNECTION_COUNT)))
        if has_first_paint:  # which lacks the expensive parts
            await self._request_render(requested_parts=VISIBLE_PARTS)
        self._close_idle_connections()
        await self._run_streamlit_script()
        total_seconds = time.perf_counter() - start
        self.first_picture_seconds = html_seconds if has_first_paint else total_seconds
        return total_seconds

    async def dispatch_action(self, action):
        """Return the seconds until the server has replied with the new URL query."""
        start = time.perf_counter()
        reply = await self._request_render(
            actions=[serialize_action(action)], requested_parts=VISIBLE_PARTS
        )
        self.url_query = reply["action_results"][0]["state"]["url_query"]
        self._close_idle_connections()
        return time.perf_counter() - start

    async def measure_drag_rate(self, seconds, create_action):
        """Preview `create_action(index)` for each pointer move. Return the replies per second."""
        in_flight, request_count, last_send_time, start = set(), 0, 0.0, time.perf_counter()
        async with asyncio.TaskGroup() as group:
            for index in range(round(MOVES_PER_SECOND * seconds)):
                await asyncio.sleep(start + index / MOVES_PER_SECOND - time.perf_counter())
                is_throttled = time.perf_counter() < last_send_time + self._throttle_seconds
                if len(in_flight) < MAX_PREVIEWS_IN_FLIGHT and not is_throttled:
                    action = serialize_action(create_action(index))
                    task = group.create_task(self._request_render(preview_action=action))
                    in_flight.add(task)
                    task.add_done_callback(in_flight.discard)
                    request_count, last_send_time = request_count + 1, time.perf_counter()
        self._close_idle_connections()
        return request_count / seconds

    async def close(self):
        await self._websocket.close()

    async def _request_render(self, **fields):
        request = {
            "page": self.page_path or "playground",
            "url_query": self.url_query,
            "client_id": str(id(self)),
        }
        content = await self._send_request("POST /stage/frame", json.dumps(request | fields))
        if "progress" in (reply := json.loads(content)):
            return await self._request_render(**fields)
        self._throttle_seconds = reply.get("throttle_ms", 0) / 1000
        return reply

    async def _run_streamlit_script(self):
        self._websocket = await connect(
            f"ws://127.0.0.1:{self.port}/_stcore/stream",
            subprotocols=["streamlit"],
            compression=None,
            max_size=None,
            proxy=None,
            open_timeout=120,
            ping_interval=None,
        )
        message = BackMsg()
        message.rerun_script.query_string = self.url_query
        message.rerun_script.page_name = self.page_path
        await self._websocket.send(message.SerializeToString())
        element_types = set()
        async for data in self._websocket:
            reply = ForwardMsg.FromString(data)
            element_types.add(reply.delta.new_element.WhichOneof("type"))
            if reply.HasField("script_finished"):
                break
        if not element_types & {"bidi_component", "plotly_chart"}:
            raise ConnectionError(f"The script sent no component or chart, only {element_types}.")

    async def _fetch_files(self, paths):
        for path in paths:
            await self._send_request(f"GET {path}", keep_content=False)

    async def _send_request(self, method_and_path, body="", keep_content=True):
        """Return the decompressed content, or b"" unless `keep_content`."""
        if self._idle_connections:
            reader, writer = self._idle_connections.pop()
        else:
            reader, writer = await asyncio.open_connection("127.0.0.1", self.port, limit=1 << 20)
        headers = f"Host: 127.0.0.1\r\nAccept-Encoding: gzip\r\nContent-Length: {len(body)}\r\n"
        writer.write(f"{method_and_path} HTTP/1.1\r\n{headers}\r\n{body}".encode())
        head = await reader.readuntil(b"\r\n\r\n")
        if not head.startswith(b"HTTP/1.1 20"):
            raise ConnectionError(f"{method_and_path} answered {head[:20]}.")
        content = b"".join([chunk async for chunk in _iterate_body(reader, head) if keep_content])
        self._idle_connections.append((reader, writer))
        return gzip.decompress(content) if b"content-encoding: gzip" in head else content

    def _close_idle_connections(self):
        while self._idle_connections:
            self._idle_connections.pop()[1].close()


async def _iterate_body(reader, head):
    if length := re.search(rb"content-length: (\d+)", head):
        remaining = int(length[1])
        while remaining:
            if not (chunk := await reader.read(remaining)):
                raise ConnectionError(f"The connection closed {remaining} bytes early.")
            remaining -= len(chunk)
            yield chunk
        return
    while size := int(await reader.readline(), 16):
        yield (await reader.readexactly(size + 2))[:-2]
    await reader.readline()
