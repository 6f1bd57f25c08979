"""The stages of `mutagate coverage`: compare the settings, measure, hold both floors."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from mutagate.files import install
from mutagate.git.history import NoMergeBase
from mutagate.ratchet import summary
from mutagate.ratchet.base import Ratchet, compare_with_base
from mutagate.ratchet.config import read_config, read_policy
from mutagate.ratchet.editing import with_coverage_options
from mutagate.ratchet.measure import measured
from mutagate.ratchet.policy import Policy
from mutagate.ratchet.suite import data_files, recorded
from mutagate.ratchet.tally import Tally, floor_violations, shortfall
from mutagate.rewriting import saved_like, text_of
from mutagate.selection.change import Change, changed_lines
from mutagate.settings import Project


@dataclass(frozen=True)
class CoverageCheck:
    policy: Policy
    tally: Tally
    lines: tuple[str, ...]  # to print
    violations: tuple[str, ...]


def check_coverage(
    project: Project, base: str | None, data: str | None, pytest_args: Sequence[str]
) -> CoverageCheck:
    """`data` is a file to read in place of running the suite; if empty, coverage.py's own."""
    policy = read_policy(project.root)
    change, ratchet = _compared(project, policy, base)
    with _data(project, data, pytest_args) as found, measured(found, project.root) as measurement:
        files = measurement.files(project.root)
        changed = {
            path: files[path].only(measurement.statements_at(path, file.lines))
            for path, file in (change.files if change else {}).items()
            if path in files
        }
    tally, changed_floor = Tally.of(files.values()), project.settings.changed_coverage_floor
    lines = (
        *summary.totals(tally),
        *summary.most_to_gain(files),
        *(summary.changed(changed) if change else ()),
        "",
        *ratchet.notes,
    )
    violations = (
        *floor_violations(tally, policy),
        *ratchet.violations,
        *shortfall("coverage of the changed lines", Tally.of(changed.values()), changed_floor),
    )
    return CoverageCheck(policy, tally, lines, violations)


def raise_floor(project: Project, check: CoverageCheck, floor: float) -> CoverageCheck:
    name = check.policy.file or "pyproject.toml"
    path = project.root / name
    run = {} if check.policy.branch else {"run": {"branch": True}}
    text = with_coverage_options(name, text_of(path), {**run, "report": {"fail_under": floor}})
    install({path: saved_like(path, text)})
    return replace(check, policy=read_policy(project.root))


def _compared(project: Project, policy: Policy, base: str | None) -> tuple[Change | None, Ratchet]:
    try:
        change = changed_lines(project.root, base)
    except NoMergeBase as error:
        note = f"There is no base to compare with, so only the floor is held ({error.fact})."
        return None, Ratchet(notes=(note,))
    return change, compare_with_base(project, policy, change)


def _data(
    project: Project, data: str | None, pytest_args: Sequence[str]
) -> AbstractContextManager[list[Path]]:
    config = read_config(project.root)
    if data is None:
        return recorded(project, config, pytest_args)
    name = data or os.environ.get("COVERAGE_FILE")
    return nullcontext(data_files(Path(name) if name else project.root / config.data_file))
