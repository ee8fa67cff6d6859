"""A reverse proxy on loopback that passes standard headers only, in both directions.

By default it emulates Community Cloud: the app under /~/+/, in a frame at every other path.
"""

import re
import socket
import threading
from contextlib import contextmanager, suppress
from html import escape
from socketserver import StreamRequestHandler, ThreadingTCPServer

CLOUD_PREFIX = "/~/+"
STANDARD_HEADER = re.compile(
    "(?i)(accept.*|cache-control|connection|content-(encoding|length|type)|cookie|date|host"
    "|location|origin|referer|retry-after|sec-.*|transfer-encoding|upgrade|user-agent|vary):"
)


def render_host_page(path):
    style = "position: fixed; inset: 0; width: 100%; height: 100%; border: 0"
    return f'<iframe src="{CLOUD_PREFIX}{escape(path)}" style="{style}"></iframe>'


@contextmanager
def run_proxy(app_port, strip_prefix=True, render_other_path=render_host_page, emulate_nginx=False):
    """Yield the proxy's URL. Paths under `CLOUD_PREFIX` go to the app on `app_port`.

    `emulate_nginx` serves the app at the root, with `Host $host` and the default 1 MB body limit.
    """

    class Handler(StreamRequestHandler):
        rbufsize = 0  # the body stays in the socket

        def handle(self):
            with suppress(OSError):
                if head := _read_head(self.rfile):
                    self.forward_request(head)

        def forward_request(self, head):
            path = head.split()[1]
            if emulate_nginx:
                head = re.sub(r"(?im)^(host: [^:\r]*):\d+", r"\1", head)
                length = re.search(r"(?i)content-length: (\d+)", head)
                if length and int(length[1]) > 2**20:
                    self.connection.makefile("rb").read(int(length[1]))
                    return self.send_page("413 Request Entity Too Large", "<h1>413</h1>")
            elif not path.startswith(f"{CLOUD_PREFIX}/"):
                return self.send_page("200 OK", render_other_path(path))
            # One request per connection, so that each is routed.
            head = re.sub("(?i)connection: keep-alive", "Connection: close", head)
            head = head.replace(CLOUD_PREFIX, "", 1) if strip_prefix else head
            with socket.create_connection(("127.0.0.1", app_port)) as app_socket:
                app_socket.sendall(head.encode("latin-1"))
                threading.Thread(
                    target=_copy_stream, args=(self.request, app_socket), daemon=True
                ).start()
                self.request.sendall(_read_head(app_socket.makefile("rb", 0)).encode("latin-1"))
                _copy_stream(app_socket, self.request)

        def send_page(self, status, html):
            response = f"HTTP/1.0 {status}\r\nContent-Type: text/html\r\n\r\n{html}"
            self.request.sendall(response.encode())

    with ThreadingTCPServer(("127.0.0.1", 0), Handler, bind_and_activate=False) as server:
        server.daemon_threads, server.request_queue_size = True, 64
        server.server_bind()
        server.server_activate()
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


def _read_head(stream):
    """Return a request's or a response's first line and its standard headers."""
    lines = []
    while (line := stream.readline().decode("latin-1")).strip():
        if not lines or STANDARD_HEADER.match(line):
            lines.append(line)
    return "".join([*lines, "\r\n"]) if lines else ""


def _copy_stream(source, target):
    with suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)
