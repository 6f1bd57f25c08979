"""The gate's sample. It has no seed: the same population always gives the same one."""

from collections.abc import Sequence
from dataclasses import replace

from mutagate.results.report import Entry

DEFAULT_MOST = 60
_OTHERS_AT_LEAST = 15  # so that a large door does not crowd the rest of a change out


def sample(population: Sequence[Entry], most: int | None) -> list[Entry]:
    """Critical entries first. Each `why` gains the rule that let it in. None takes all."""
    critical = _round_robin([entry for entry in population if entry.door])
    others = _round_robin([entry for entry in population if not entry.door])
    if most is None or len(population) <= most:
        rule = "the whole population fits"
    else:
        others = others[: max(most - len(critical), min(_OTHERS_AT_LEAST, most // 4))]
        rule = "drawn by rank in its file"
    return [_explained(entry, "critical") for entry in critical] + [
        _explained(entry, rule) for entry in others
    ]


def _round_robin(entries: Sequence[Entry]) -> list[Entry]:
    """The first of each file by rank, then the second of each, and so on."""
    files: dict[str, list[Entry]] = {}
    for entry in sorted(entries, key=lambda each: each.mutant.id):
        files.setdefault(entry.mutant.path, []).append(entry)
    turns = {(turn, path): entry for path in files for turn, entry in enumerate(files[path])}
    return [turns[key] for key in sorted(turns)]


def _explained(entry: Entry, rule: str) -> Entry:
    return replace(entry, why=f"{rule}; {entry.why}")
