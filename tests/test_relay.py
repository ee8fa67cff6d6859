import asyncio
from types import SimpleNamespace

import pytest

from tests.support import relay


def test_link_shares_its_bandwidth_between_connections(monkeypatch):
    delays = []

    async def record_delay(seconds):
        delays.append(seconds)

    monkeypatch.setattr(relay, "time", SimpleNamespace(monotonic=lambda: 0))
    monkeypatch.setattr(relay, "asyncio", SimpleNamespace(sleep=record_delay))
    link = relay.Link(bits_per_second=8000)
    for byte_count in 1000, 500:
        asyncio.run(link.transmit(byte_count))
    assert delays == pytest.approx([1, 1.5])
