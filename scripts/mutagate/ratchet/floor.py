"""The floor as an invariant of a sweep, held on the data of its baseline."""

from dataclasses import dataclass
from pathlib import Path

from mutagate.ratchet.measure import measured
from mutagate.ratchet.tally import Tally, floor_violations, standing
from mutagate.settings import Project


@dataclass(frozen=True)
class FloorCheck:
    violations: tuple[str, ...]
    detail: str


def hold_floor(project: Project, coverage_file: Path, coverage_root: Path) -> FloorCheck:
    with measured([coverage_file], coverage_root) as measurement:
        tally, policy = Tally.of(measurement.files(project.root).values()), measurement.policy
    return FloorCheck(tuple(floor_violations(tally, policy)), standing(tally, policy))
