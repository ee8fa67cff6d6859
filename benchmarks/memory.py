"""Measures a server's resident memory."""

import math
import threading
from contextlib import suppress
from pathlib import Path

import psutil

SAMPLE_INTERVAL_SECONDS = 0.02


class MemoryMonitor:
    """Samples a server and its children. Past `limit_bytes`, it kills it, as a container would."""

    def __init__(self, server, limit_bytes=math.inf):
        self.process, self.limit_bytes = psutil.Process(server.process.pid), limit_bytes
        self._peak_bytes, self._stop_event = 0, threading.Event()

    def __enter__(self):
        self._thread = threading.Thread(target=self._sample_until_stopped)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop_event.set()
        self._thread.join()

    def measure_bytes(self):
        total = self.process.memory_info().rss
        for child in self.process.children():
            with suppress(psutil.Error):  # the child has exited
                # Between fork and exec, a child reports its parent's memory.
                if child.cmdline() != self.process.cmdline():
                    total += child.memory_info().rss
        return total

    def read_peak_bytes(self):
        """Linux's high-water mark also covers a spike between two samples."""
        with suppress(FileNotFoundError):
            status = Path(f"/proc/{self.process.pid}/status").read_text()
            return max(self._peak_bytes, 1024 * int(status.partition("VmHWM:")[2].split()[0]))
        return self._peak_bytes

    def _sample_until_stopped(self):
        while not self._stop_event.wait(SAMPLE_INTERVAL_SECONDS):
            self._peak_bytes = max(self._peak_bytes, self.measure_bytes())
            if self._peak_bytes > self.limit_bytes:
                self.process.kill()
                return
