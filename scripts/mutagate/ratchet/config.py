"""Reads coverage.py's settings with its own parser, for a folder that need not be the current."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from coverage import Coverage, process_startup
from coverage.config import CoverageConfig, config_files_to_try
from coverage.exceptions import CoverageException
from coverage.files import globs_to_regex

from mutagate.errors import UsageError
from mutagate.ratchet.policy import Policy


def settings_files() -> list[str]:
    """In order of precedence. COVERAGE_RCFILE, if set, comes first."""
    return [name for name, _, _ in config_files_to_try(True)]


def read_config(root: Path, copies: Mapping[str, Path] | None = None) -> CoverageConfig:
    """`copies` stand in for the settings files, by name, as those of an earlier commit."""
    config = CoverageConfig()
    with _blaming_the_settings():
        for name, is_its_own, was_named in config_files_to_try(True):
            file = copies[name] if copies else root / name
            if config.from_file(str(file), _warn, our_file=is_its_own):
                config.config_file = str(root / name)
                break
            if was_named and not copies:
                raise UsageError(f"COVERAGE_RCFILE names {name}, which cannot be read.")
        config.post_process()
    return config


def reporter(config: CoverageConfig, root: Path) -> Coverage:
    """A coverage object with empty data in memory, whose plugins have adjusted its settings."""
    with _keeping_outer_measurement():
        coverage = Coverage(data_file=None, config_file=False)
    coverage.config = config.copy()
    coverage.config.relative_files = False  # they would be relative to the current folder
    if config.plugins and str(root) not in sys.path:
        sys.path.append(str(root))  # as the coverage command does, for a project's own plugins
    with _blaming_the_settings():
        coverage.get_exclude_list()  # the first use loads the plugins
    return coverage


def policy_of(coverage: Coverage, root: Path) -> Policy:
    config = coverage.config
    name = config.config_file or ""
    policy = Policy(
        file=Path(name).relative_to(root).as_posix() if root in Path(name).parents else name,
        branch=config.branch,
        floor=config.fail_under,
        precision=config.precision,
        source=(*(config.source or ()), *config.source_pkgs, *config.source_dirs),
        run_include=tuple(config.run_include),
        report_include=tuple(config.report_include or ()),
        omit=(*config.run_omit, *(config.report_omit or ())),
        excluded_lines=tuple(config.exclude_list),
        partial_branches=(*config.partial_list, *config.partial_always_list),
        plugins=tuple(config.plugins),
        ignore_errors=config.ignore_errors,
        namespace_packages=config.include_namespace_packages,
    )
    if not 0 <= policy.floor <= 100:
        raise UsageError(f"{policy.file}: fail_under must be from 0 to 100, not {policy.floor:g}.")
    with _blaming_the_settings():
        globs_to_regex((*policy.run_include, *policy.report_include, *policy.omit))
    return policy


def read_policy(root: Path) -> Policy:
    return policy_of(reporter(read_config(root), root), root)


@contextmanager
def _blaming_the_settings() -> Iterator[None]:
    try:
        yield
    except (CoverageException, ImportError, TypeError, ValueError) as error:
        raise UsageError(f"coverage.py cannot use its settings: {error}") from None


@contextmanager
def _keeping_outer_measurement() -> Iterator[None]:
    """A new Coverage object makes a measured process drop its data. Ours only reads."""
    outer = getattr(process_startup, "coverage", None)
    saves = outer is not None and outer._auto_save
    yield
    if outer is not None:
        outer._auto_save = saves


def _warn(message: str) -> None:
    """coverage.py warns of unknown options itself, when it runs the suite."""
