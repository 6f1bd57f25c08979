"""Small pieces of wording, and users' text made safe to show."""

import re
from collections.abc import Sequence

from mutagate.mutants.model import Mutant

# Control characters, line separators, the marks that reorder text, and what UTF-8 or XML refuses.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_LAYOUT = re.compile(r"\s*[\r\n]\s*")
_CONTEXT = 12  # characters kept before the first difference of an edit that is cut


def printable(text: str) -> str:
    """One line, in which each character that is not plain text is spelled as Python would."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def printable_lines(text: str) -> list[str]:
    return [printable(line.expandtabs(4)) for line in re.split(r"\r\n|\r|\n", text)]


def clip(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def shared_length(one: Sequence[object], other: Sequence[object]) -> int:
    """How many items the two start with in common."""
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def whole_lines(mutant: Mutant) -> tuple[str, str]:
    """The lines that the edit touches, before and after it."""
    text, starts = mutant.file.text, mutant.file.line_starts
    last = mutant.last_line
    first, end = starts[mutant.line - 1], starts[last] if last < len(starts) else len(text)
    return text[first:end], text[first : mutant.start] + mutant.replacement + text[mutant.end : end]


def edit(mutant: Mutant, width: int = 80) -> tuple[str, str]:
    """Before and after on one line each, cut to the width around their first difference."""
    before, after = (printable(_LAYOUT.sub(" ", side.strip())) for side in whole_lines(mutant))
    excess = max(len(before), len(after)) - width
    same = shared_length(before, after)
    skipped = min(excess + 1, same - min(_CONTEXT, width // 3))
    if skipped > 1:
        before, after = "…" + before[skipped:], "…" + after[skipped:]
    return clip(before, width), clip(after, width) or "(removed)"
