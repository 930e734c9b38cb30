# SPDX-License-Identifier: MIT
"""The flattened form of a device tree.

A twin's samples depend on the exact bytes, since Linux's time to read them sets the phase of its
timer. dtc and libfdt lay out the property names differently, so either would change the samples.
"""

import struct
from collections.abc import Mapping

Node = Mapping[str, "Node | list[int] | int | str | bytes"]

_BEGIN_NODE, _END_NODE, _PROPERTY, _END = 1, 2, 3, 9
_MAGIC, _VERSION, _COMPATIBLE_VERSION = 0xD00DFEED, 17, 16
_HEADER_BYTES = 40
_NO_RESERVATIONS = bytes(16)


def flatten(tree: Node) -> bytes:
    """The blob that a kernel boots with. In each node, properties must come before children."""
    names = bytearray()
    structure = _node("", tree, names) + _cells(_END)
    start = _HEADER_BYTES + len(_NO_RESERVATIONS)
    end = start + len(structure)
    header = _cells(_MAGIC, end + len(names), start, end, _HEADER_BYTES)
    header += _cells(_VERSION, _COMPATIBLE_VERSION, 0, len(names), len(structure))
    return header + _NO_RESERVATIONS + structure + names


def _node(name: str, node: Node, names: bytearray) -> bytes:
    blob = _cells(_BEGIN_NODE) + _padded(_encode(name))
    for key, value in node.items():
        if isinstance(value, Mapping):
            blob += _node(key, value, names)
        else:
            data = _encode(value)
            blob += _cells(_PROPERTY, len(data), len(names)) + _padded(data)
            names += _encode(key)
    return blob + _cells(_END_NODE)


def _encode(value: list[int] | int | str | bytes) -> bytes:
    if isinstance(value, bytes):
        return value
    if isinstance(value, str):
        return value.encode() + b"\0"
    return _cells(*value) if isinstance(value, list) else _cells(value)


def _cells(*values: int) -> bytes:
    return struct.pack(f">{len(values)}I", *values)


def _padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 4)
