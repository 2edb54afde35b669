"""Writes images and Tiled maps for tests."""

import struct
import zlib
from collections.abc import Callable

Colour = tuple[int, int, int, int]
CLEAR: Colour = (0, 0, 0, 0)


def png(width: int, height: int, colour_at: Callable[[int, int], Colour]) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = b"".join(b"\0" + b"".join(bytes(colour_at(x, y)) for x in range(width)) for y in range(height))
    header = struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def tile_layer(name: str, side: int, tile_at: Callable[[int, int], int], attributes: str = "") -> str:
    cells = ",".join(str(tile_at(x, y)) for y in range(side) for x in range(side))
    return (
        f'<layer name="{name}" width="{side}" height="{side}" {attributes}><data encoding="csv">{cells}</data></layer>'
    )


def tiled_map(side: int, tile: int, *parts: str) -> bytes:
    size = f'width="{side}" height="{side}" tilewidth="{tile}" tileheight="{tile}"'
    return f'<map version="1.10" orientation="orthogonal" {size}>{"".join(parts)}</map>'.encode()
