"""A TCP relay on loopback that adds latency, limits bandwidth, and can drop its connections."""

import asyncio
import math
import threading
import time
from contextlib import suppress

PACKET_BYTES = 6000  # what one connection sends in its turn on a limited link
MAX_TIMER_ERROR_SECONDS = 0.02


class Link:
    """One direction of a network link, which its connections share in round-robin order."""

    def __init__(self, bits_per_second):
        self.bytes_per_second = bits_per_second / 8
        self.packet_bytes = PACKET_BYTES if bits_per_second < math.inf else 1 << 20
        self._idle_time = 0.0

    async def transmit(self, byte_count):
        """Wait until the link has carried the packets queued earlier, and then this one."""
        # A timer that fires late must not reduce the throughput.
        start_time = max(self._idle_time, time.monotonic() - MAX_TIMER_ERROR_SECONDS)
        self._idle_time = start_time + byte_count / self.bytes_per_second
        await asyncio.sleep(self._idle_time - time.monotonic())


class Relay:
    """Forwards to `target_port`, and adds `round_trip_seconds` to each round trip.

    With `bits_per_second`, all connections share that bandwidth in each direction, and a new
    connection costs a round trip, as TCP's handshake does. There is no slow start and no loss.
    """

    def __init__(self, target_port, round_trip_seconds, bits_per_second=math.inf):
        self.target_port, self.round_trip_seconds = target_port, round_trip_seconds
        self._handshake_seconds = round_trip_seconds if bits_per_second < math.inf else 0
        self._uplink, self._downlink = Link(bits_per_second), Link(bits_per_second)
        self.byte_count = 0  # in both directions
        self._writers, self._loop = set(), asyncio.new_event_loop()

    def __enter__(self):
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._server = self._run(asyncio.start_server(self._handle_connection, "127.0.0.1", 0))
        self.port = self._server.sockets[0].getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        return self

    def __exit__(self, *_):
        self._run(self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def drop_connections(self):
        self._loop.call_soon_threadsafe(self._close_writers)

    def _run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    def _close_writers(self):
        for writer in self._writers:
            writer.close()

    async def _close(self):
        self._server.close()
        self._close_writers()
        if tasks := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(tasks, timeout=2)

    async def _handle_connection(self, client_reader, client_writer):
        try:
            reader, writer = await asyncio.open_connection("127.0.0.1", self.target_port)
        except OSError:  # the server is down
            client_writer.close()
            return
        self._writers |= {client_writer, writer}
        await asyncio.sleep(self._handshake_seconds)
        await asyncio.gather(
            self._forward_stream(client_reader, writer, self._uplink),
            self._forward_stream(reader, client_writer, self._downlink),
        )

    async def _forward_stream(self, reader, writer, link):
        queue, delay = asyncio.Queue(), self.round_trip_seconds / 2
        write_task = asyncio.create_task(self._write_when_due(queue, writer))
        with suppress(OSError):
            while not writer.is_closing() and (chunk := await reader.read(link.packet_bytes)):
                await link.transmit(len(chunk))
                queue.put_nowait((time.monotonic() + delay, chunk))
        queue.put_nowait((time.monotonic() + delay, b""))
        await write_task

    async def _write_when_due(self, queue, writer):
        while True:
            due_time, chunk = await queue.get()
            await asyncio.sleep(due_time - time.monotonic())
            if not chunk or writer.is_closing():
                writer.close()
                return
            writer.write(chunk)
            self.byte_count += len(chunk)
