"""What `mutagate coverage` says about a measurement."""

from collections.abc import Iterator, Mapping
from itertools import groupby

from mutagate.ratchet.tally import FileCoverage, Tally, percent, shown

_MOST_FILES = 10
_MOST_RANGES = 8


def totals(tally: Tally) -> list[str]:
    return [
        _row("Line coverage", tally.lines_run, tally.lines, "lines"),
        _row("Branch-inclusive total", tally.covered, tally.size, "lines and branch exits"),
        _row("Branch-only coverage", tally.exits_taken, tally.exits, "branch exits"),
        f"Branch exits never taken {tally.exits - tally.exits_taken:7}",
    ]


def most_to_gain(files: Mapping[str, FileCoverage]) -> list[str]:
    rows = list(_gaps(files))
    return ["", "Most to gain:", *rows] if rows else []


def changed(files: Mapping[str, FileCoverage]) -> list[str]:
    """`files` hold the changed lines alone."""
    tally = Tally.of(files.values())
    lines = ["Changed lines: none that coverage counts."]
    if tally.size:
        lines = [
            f"Changed lines: {shown(tally.total)} with branches ({tally.lines_run} of "
            f"{tally.lines} lines, {tally.exits_taken} of {tally.exits} branch exits)",
            *_gaps(files),
        ]
    if excluded := sum(len(file.excluded) for file in files.values()):
        lines.append(f"  Changed lines that a pragma or a setting excludes: {excluded}")
    return ["", *lines]


def _row(label: str, part: int, whole: int, unit: str) -> str:
    return f"{label:24} {shown(percent(part, whole)):>7}  {part} of {whole} {unit}"


def _gaps(files: Mapping[str, FileCoverage]) -> Iterator[str]:
    tallies = {path: Tally.of([file]) for path, file in files.items() if file.gaps}
    ranked = sorted(tallies, key=lambda path: (tallies[path].covered - tallies[path].size, path))
    for path in ranked[:_MOST_FILES]:
        tally = tallies[path]
        uncovered = f"{tally.size - tally.covered:5} uncovered"
        yield f"  {shown(tally.total):>7} {uncovered}  {path}:{_ranges(files[path].gaps)}"
    if ranked[_MOST_FILES:]:
        yield f"  and {len(ranked) - _MOST_FILES} more"


def _ranges(lines: list[int]) -> str:
    runs = [
        [line for _, line in run]
        for _, run in groupby(enumerate(lines), key=lambda pair: pair[1] - pair[0])
    ]
    spelled = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    return ", ".join(spelled[:_MOST_RANGES]) + (", ..." if spelled[_MOST_RANGES:] else "")
