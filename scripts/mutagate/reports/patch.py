"""A mutant as a patch that `git apply` takes."""

import io
import os
import re

from mutagate.mutants.model import Mutant
from mutagate.reports.text import shared_length

_CONTEXT = 3


def patch(mutant: Mutant, subfolder: str = "") -> bytes:
    """In the file's own encoding. Empty if the edit changes nothing."""
    file = mutant.file
    # git ends a line at LF only.
    old, new = (
        io.BytesIO(text.encode(file.encoding)).readlines()
        for text in (file.text, file.edited([mutant]))
    )
    if old == new:
        return b""
    head = shared_length(old, new)
    tail = shared_length(old[head:][::-1], new[head:][::-1])
    before, after = old[max(0, head - _CONTEXT) : head], old[len(old) - tail :][:_CONTEXT]
    removed, added = old[head : len(old) - tail], new[head : len(new) - tail]
    sizes = [len(before) + len(lines) + len(after) for lines in (removed, added)]
    spans = [b"%d,%d" % (head - len(before) + bool(size), size) for size in sizes]
    a, b = (_quoted(f"{side}/{subfolder}{file.path}") for side in "ab")
    body = [
        sign + (line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n")
        for sign, lines in ((b" ", before), (b"-", removed), (b"+", added), (b" ", after))
        for line in lines
    ]
    header = b"diff --git %s %s\n--- %s\n+++ %s\n@@ -%s +%s @@\n" % (a, b, a, b, *spans)
    return header + b"".join(body)


def _quoted(path: str) -> bytes:
    name = os.fsencode(path)
    escaped = re.sub(rb'[^ -~]|["\\]', lambda match: b"\\%03o" % ord(match[0]), name)
    return name if escaped == name and b" " not in name else b'"%s"' % escaped
