"""Times mutagate beside its peers, and prints the tables of docs/speed.md."""

import argparse
import os
import platform
import sys
from pathlib import Path

from benchmarks import races, targets
from benchmarks.projects import Bench

ROWS = {
    "races": races.on_their_mutants,
    "rates": races.on_their_own,
    "gate": targets.gate,
    "slow": targets.slow_start_up,
    "again": targets.second_sweep,
    "loop": targets.endless_loop,
    "list": targets.listing,
    "jobs": targets.two_jobs,
    "growth": targets.growth,
    "wiring": targets.wiring,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"default: {' '.join(ROWS)}")
    parser.add_argument("--only", nargs="+", default=[], help="only these projects and peers")
    parser.add_argument("--python", default=sys.executable, help="3.12 or later, for moonbuggy")
    parser.add_argument("--folder", type=Path, default=Path(".nox/benchmark-projects"))
    options = parser.parse_args()
    if unknown := set(options.rows) - ROWS.keys():
        parser.error(f"no such row: {', '.join(sorted(unknown))}")
    bench = Bench(options.folder.resolve(), options.python, set(options.only))
    print(f"{os.cpu_count()} cores, {platform.platform()}")
    for name in options.rows or ROWS:
        print(f"\n## {name}\n")
        for number, cells in enumerate(ROWS[name](bench)):
            print(f"| {' | '.join(cells)} |", flush=True)
            if not number:
                print(f"|{' --- |' * len(cells)}")


if __name__ == "__main__":
    main()
