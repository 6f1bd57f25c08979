"""Which survivors may be confirmed together."""

import re
from collections import defaultdict

from mutagate.engine.ledger import Case

_STRUCTURE = re.compile(r"[][(){},#\r\n]|\bpass\b")


def keeps_others_out(case: Case) -> bool:
    """One that no test reaches, or that has passed every test alone, has little left to hide."""
    return bool(case.route.affected) and not case.thorough


def take_batch(pool: list[Case]) -> list[Case]:
    """Edits that are unlikely to hide each other: no test runs two of one definition."""
    batch, rest = [], []
    on_line: dict[tuple[str, int], list[Case]] = defaultdict(list)
    tests: dict[tuple[str, int], int] = defaultdict(int)
    # Those that a neighbour has disturbed before go first, and get their definition to themselves.
    troubled: set[tuple[str, int]] = set()
    for case in sorted(pool, key=lambda each: (-each.strikes, not keeps_others_out(each))):
        route = case.route
        lines = [on_line[route.mutant.path, line] for line in route.lines]
        wary = keeps_others_out(case) or case.strikes or route.definition in troubled
        crowded = wary and tests[route.definition] & route.affected
        if crowded or any(_clash(case, other) for line in lines for other in line):
            rest.append(case)
            continue
        batch.append(case)
        troubled.update([route.definition] if case.strikes else ())
        tests[route.definition] |= route.affected
        for line in lines:
            line.append(case)
    pool[:] = rest
    return batch


def _clash(case: Case, other: Case) -> bool:
    """Of two edits in one statement. Small ones that stand apart leave each other's meaning."""
    if any(keeps_others_out(each) or each.strikes for each in (case, other)):
        return True
    first, second = sorted((case.route.mutant, other.route.mutant), key=lambda each: each.start)
    texts = (first.original, first.replacement, second.original, second.replacement)
    between = first.file.text[first.end : second.start]
    apart = "," in between or (between.strip() and not case.route.affected)
    return not apart or any(map(_STRUCTURE.search, texts))
