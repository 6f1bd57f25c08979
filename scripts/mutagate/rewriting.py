"""Rewrites a file that people wrote, keeping its line ends and byte-order mark."""

import codecs
import difflib
from pathlib import Path

from mutagate.files import read_text


def text_of(path: Path) -> str:
    """With plain line ends. A file that is still to be written is empty."""
    return read_text(path) if path.exists() else ""


def saved_like(path: Path, text: str) -> bytes:
    """The text as the file's own editor would save it. Untouched lines keep their very bytes."""
    original = path.read_bytes() if path.exists() else b""
    mark = codecs.BOM_UTF8 if original.startswith(codecs.BOM_UTF8) else b""
    old = original.removeprefix(mark).splitlines(keepends=True)
    end = b"\r\n" if original.count(b"\r\n") * 2 > original.count(b"\n") else b"\n"
    new = text.encode().splitlines(keepends=True)
    lines = [line.replace(b"\n", end) for line in new]
    comparison = difflib.SequenceMatcher(None, [line.replace(b"\r\n", b"\n") for line in old], new)
    for start, place, size in comparison.get_matching_blocks():
        lines[place : place + size] = old[start : start + size]
    return mark + b"".join(lines)


def paragraph_break(text: str, blank_lines: int = 1) -> str:
    """The text, ready for something to be appended."""
    missing = blank_lines + 1 - (len(text) - len(text.rstrip("\n")))
    return text + "\n" * missing if text else ""
