"""Writes a .vox file of four squares in a row, each 4×4×1. The last one glows."""

import struct
import sys

COLOURS = [(200, 40, 30), (60, 170, 90), (20, 70, 210), (240, 180, 60)]


def section(name, body):
    return name + struct.pack("<ii", len(body), 0) + body


def text(words):
    return struct.pack("<i", len(words)) + words


if __name__ == "__main__":
    voxels = [bytes([x, y, 0, 1 + x // 4]) for x in range(16) for y in range(4)]
    glow = b"".join(map(text, [b"_type", b"_emit", b"_emit", b"0.5"]))
    body = (
        section(b"SIZE", struct.pack("<iii", 16, 4, 1))
        + section(b"XYZI", struct.pack("<i", len(voxels)) + b"".join(voxels))
        + section(b"RGBA", b"".join(bytes([*colour, 255]) for colour in COLOURS * 64))
        + section(b"MATL", struct.pack("<ii", 4, 2) + glow)
    )
    with open(sys.argv[1], "wb") as file:
        file.write(b"VOX " + struct.pack("<i", 200) + b"MAIN" + struct.pack("<ii", 0, len(body)) + body)
