"""Which survivors may be confirmed together."""

import re
from collections import defaultdict
from collections.abc import Container
from dataclasses import replace
from math import isqrt
from zlib import crc32

from mutagate.engine.ledger import Case

_STRUCTURE = re.compile(r"[][(){},#\r\n]|\bpass\b")


def keeps_others_out(case: Case) -> bool:
    """One that no test reaches, or that has passed every test alone, has little left to hide."""
    return bool(case.route.affected) and not case.thorough and not case.route.entry


def take_batch(pool: list[Case]) -> list[Case]:
    """Takes it out of the pool."""
    code = [case for case in pool if not case.route.entry]
    batch = _of_code(code) if code else _of_tables(pool)
    taken = set(batch)
    pool[:] = [case for case in pool if case not in taken]
    return batch


def batches_saved(pool: list[Case], thorough: Container[Case]) -> int:
    """How many fewer it would take, if these had passed every test on their own."""
    code = [case for case in pool if not case.route.entry]
    after = [replace(case, thorough=True) if case in thorough else case for case in code]
    return _count(code) - _count(after)


def _count(pool: list[Case]) -> int:
    left, batches = list(pool), 0
    while left:
        take_batch(left)
        batches += 1
    return batches


def _of_code(pool: list[Case]) -> list[Case]:
    """Edits that are unlikely to hide each other: no test runs two of one definition."""
    batch: list[Case] = []
    choosy: list[Case] = []  # those of the batch that avoid some others
    on_line: dict[tuple[str, int], list[Case]] = defaultdict(list)
    tests: dict[tuple[str, int], int] = defaultdict(int)
    # Those that a neighbour has disturbed before go first, and get their definition to themselves.
    troubled: set[tuple[str, int]] = set()
    for case in sorted(pool, key=lambda each: (-each.strikes, not keeps_others_out(each))):
        route = case.route
        lines = [on_line[route.mutant.path, line] for line in route.lines]
        wary = keeps_others_out(case) or case.strikes or route.definition in troubled
        crowded = wary and tests[route.definition] & route.affected
        company = batch if case.avoids else choosy
        clashes = (_clash(case, other) for line in lines for other in line)
        if crowded or any(clashes) or not all(_may_meet(case, other) for other in company):
            continue
        batch.append(case)
        choosy += [case] if case.avoids else []
        troubled.update([route.definition] if case.strikes else ())
        tests[route.definition] |= route.affected
        for line in lines:
            line.append(case)
    return batch


def _of_tables(pool: list[Case]) -> list[Case]:
    """Edits of different entries, no two of which have been in a batch together."""
    # Related entries tend to be neighbours, so they are not taken in the file's order.
    pool = sorted(pool, key=lambda case: (case.passed_once, crc32(case.route.mutant.id.encode())))
    # In batches larger than the root, too many would have met before their second.
    most = max(isqrt(len(pool)) + 1, len(pool[0].avoids))
    batch: dict[object, Case] = {}
    for case in pool:
        if len(batch) < most and all(_may_meet(case, other) for other in batch.values()):
            batch.setdefault(case.route.entry, case)
    return list(batch.values())


def _may_meet(case: Case, other: Case) -> bool:
    return case not in other.avoids and other not in case.avoids


def _clash(case: Case, other: Case) -> bool:
    """Of two edits in one statement. Small ones that stand apart leave each other's meaning."""
    if any(keeps_others_out(each) or each.strikes for each in (case, other)):
        return True
    first, second = sorted((case.route.mutant, other.route.mutant), key=lambda each: each.start)
    texts = (first.original, first.replacement, second.original, second.replacement)
    between = first.file.text[first.end : second.start]
    apart = "," in between or (between.strip() and not case.route.affected)
    return not apart or any(map(_STRUCTURE.search, texts))
