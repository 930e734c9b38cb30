# SPDX-License-Identifier: MIT
"""The controller's end of the conversation with platforms/twin/agent/agent.c."""

import math
import os
import socket
import stat
import struct
import time
from collections.abc import Callable, Iterator
from enum import IntEnum
from pathlib import Path

from leakbench.errors import BadInput

_REQUEST = struct.Struct("<4I")
_REPLY = struct.Struct("<2I")
_DONE, _STDOUT, _STDERR = range(3)
_MAX_OUTPUT_BYTES = 65536

KILLED = 0x100  # in a status: a signal ended it

OnOutput = Callable[[int, bytes], None]


class Kind(IntEnum):
    FOLDER = 0
    FILE = 1
    LINK = 2
    RUN = 3
    MEASURE = 4


def encode(kind: Kind, text: str = "", data: bytes = b"", mode: int = 0) -> bytes:
    """One request."""
    raw = os.fsencode(text)
    return _REQUEST.pack(kind, mode, len(raw), len(data)) + raw + data


def copy_tree(tree: Path, inside: str = "") -> Iterator[tuple[str, bytes]]:
    """Each path with its request, with no trace of the tree's order, times, owners or umask."""
    for entry in sorted(tree.iterdir()):
        path, mode = f"{inside}/{entry.name}", entry.lstat().st_mode
        if stat.S_ISLNK(mode):
            yield path, encode(Kind.LINK, path, os.fsencode(entry.readlink()))
        elif stat.S_ISDIR(mode):
            yield path, encode(Kind.FOLDER, path)
            yield from copy_tree(entry, path)
        elif stat.S_ISREG(mode):
            yield (
                path,
                encode(Kind.FILE, path, entry.read_bytes(), 0o755 if mode & 0o100 else 0o644),
            )
        else:
            raise BadInput(f"{entry}: only files, folders and links can be copied to the twin")


class Channel:
    """It raises EOFError if QEMU has gone or speaks nonsense, and TimeoutError at a deadline."""

    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection

    def exchange(self, request: bytes | None, timeout: float, on_output: OnOutput) -> int:
        """Send `request`, and return its status. Without one, wait for the agent's greeting."""
        deadline = time.monotonic() + timeout
        if request:
            self._transfer(lambda: self._socket.sendall(request), deadline)
        while True:
            kind, value = _REPLY.unpack(self._receive(_REPLY.size, deadline))
            if kind == _DONE:
                return int(value)
            if kind not in (_STDOUT, _STDERR) or value > _MAX_OUTPUT_BYTES:
                raise EOFError
            on_output(kind, self._receive(value, deadline))

    def close(self, timeout: float) -> None:
        """Wait until no process holds the other end."""
        deadline = time.monotonic() + timeout
        with self._socket:
            try:
                while True:
                    self._receive(_MAX_OUTPUT_BYTES, deadline)
            except (EOFError, TimeoutError):
                return

    def _receive(self, length: int, deadline: float) -> bytes:
        data = b""
        while missing := length - len(data):
            if not (more := self._transfer(lambda: self._socket.recv(missing), deadline)):
                raise EOFError
            data += more
        return data

    def _transfer(self, call: Callable[[], bytes | None], deadline: float) -> bytes | None:
        if (left := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._socket.settimeout(None if math.isinf(left) else left)
        try:
            return call()
        except ConnectionError:
            raise EOFError from None
