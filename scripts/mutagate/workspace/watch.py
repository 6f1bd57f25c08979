"""Which entries of some folders have changed, from Linux's inotify."""

import ctypes
import os
import struct

_CHANGES = 0xFCE  # modify, attrib, close after write, both moves, create, delete, and of itself
_LOST_TRACK = 0x4C00  # the queue overflowed, or a watched folder was itself deleted or moved
_EVENT = struct.Struct("iIII")


class Watch:
    """Answers None, which means anything may have changed, wherever it cannot know."""

    def __init__(self, linux: bool) -> None:
        self._folders: dict[int, str] = {}
        self._descriptor = -1
        if linux:
            self._libc = ctypes.CDLL(None)
            self._descriptor = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)

    def add(self, folder: str) -> None:
        if self._descriptor >= 0:
            watch = self._libc.inotify_add_watch(self._descriptor, os.fsencode(folder), _CHANGES)
            self._folders[watch] = folder
            if watch < 0:  # the user's quota of watches is spent
                self.close()

    def changes(self) -> set[tuple[str, str]] | None:
        """The folder and name of each entry touched since the last call."""
        if self._descriptor < 0:
            return None
        found, lost = set(), False
        while events := self._read():
            offset = 0
            while offset < len(events):
                watch, mask, _, length = _EVENT.unpack_from(events, offset)
                offset += _EVENT.size + length
                lost = lost or bool(mask & _LOST_TRACK)
                if name := events[offset - length : offset].rstrip(b"\0"):
                    found.add((self._folders.get(watch, ""), os.fsdecode(name)))
        return None if lost else found

    def close(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)
        self._descriptor = -1

    def _read(self) -> bytes:
        try:
            return os.read(self._descriptor, 1 << 16)
        except BlockingIOError:
            return b""
