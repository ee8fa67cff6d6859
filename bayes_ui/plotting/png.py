"""A minimal PNG encoder, because the worker has no imaging library."""

import struct
import zlib
from base64 import b64encode

import numpy as np
from numpy.typing import NDArray


def encode_png_data_url(indices: NDArray[np.uint8], palette: NDArray[np.uint8]) -> str:
    """Encode an image whose `indices`, of shape (height, width), select RGBA rows of `palette`."""
    height, width = indices.shape
    scanlines = np.pad(indices, ((0, 0), (1, 0)))  # each starts with its filter type, 0
    chunks = {
        b"IHDR": struct.pack(">2I5B", width, height, 8, 3, 0, 0, 0),
        b"PLTE": palette[:, :3].tobytes(),
        b"tRNS": palette[:, 3].tobytes(),
        b"IDAT": zlib.compress(scanlines.tobytes(), 1),
        b"IEND": b"",
    }
    content = b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + tag + data + struct.pack(">I", zlib.crc32(tag + data))
        for tag, data in chunks.items()
    )
    return f"data:image/png;base64,{b64encode(content).decode()}"
