"""The GitHub Actions workflow: the gates on every merge, and a sweep each week."""

import json
import re
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from string import Template

from mutagate.adoption.dependencies import Dependencies
from mutagate.adoption.names import MARKER
from mutagate.adoption.origin import Origin

_WORKFLOW = Template("""\
$marker
name: $name

on:
  pull_request:
  merge_group:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read
$defaults
jobs:
  gate:
    if: github.event_name == 'pull_request' || github.event_name == 'merge_group'
$set_up\
      - run: make $coverage_gate
      - run: make $mutation_gate

  sweep:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
$set_up\
      - run: make $mutation
""")

_SET_UP = Template("""\
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the merge base must be in the clone
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "$python"
""")


def workflow_path(top: Path, root: Path) -> Path:
    """GitHub reads workflows at the top of the repository, which may hold several projects."""
    name = "-".join(["mutagate", *root.relative_to(top).parts])
    return top / ".github" / "workflows" / (re.sub(r"[^\w.-]", "-", name) + ".yml")


def workflow(
    top: Path, root: Path, targets: Mapping[str, str], dependencies: Dependencies, origin: Origin
) -> str:
    set_up = _SET_UP.substitute(python=f"3.{sys.version_info.minor}")
    if not dependencies.declared_in:
        set_up += "      # The sessions use this environment. Add what else the tests need.\n"
        for arguments in (*dependencies.installs, origin.arguments):
            set_up += f"      - run: {_scalar(f'python -m pip install {shlex.join(arguments)}')}\n"
    folder = _scalar(root.relative_to(top).as_posix())
    return _WORKFLOW.substitute(
        targets,
        marker=MARKER,
        name=workflow_path(top, root).stem,
        defaults=f"\ndefaults:\n  run:\n    working-directory: {folder}\n" if root != top else "",
        set_up=set_up,
    )


def _scalar(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
