"""The options that run and gate share, and the command line that they came from."""

import argparse
import math
import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mutagate.reports.outputs import add_output_options
from mutagate.results.report import Shard


def add_judging_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("judging").add_argument
    add("--jobs", "-j", type=_count, metavar="N",
        help="how many mutants to judge at once (default: usable cores)")  # fmt: skip
    add("--engine", choices=("auto", "fresh"), default="auto",
        help="fresh starts a new interpreter for every run of tests (default: auto)")  # fmt: skip
    add("--resume", type=_key, metavar="KEY", help="judge only what a stopped run left")
    add("--shard", type=_shard, metavar="I/N", help="judge part I of N; merge joins the parts")
    add("--dask", metavar="ADDRESS", help="judge on this Dask cluster; 'local' starts one")
    add("--invariants", action="store_true",
        help="hold the layout check and the coverage floor before any mutant")  # fmt: skip
    add("-v", "--verbose", action="store_true", help="show where the time went")
    add_output_options(parser)
    parser.epilog = "Arguments after -- go to pytest."
    parser.set_defaults(pytest_args=[])


def jobs_of(options: argparse.Namespace) -> int:
    return options.jobs or usable_cores()


def usable_cores(system: Path = Path("/")) -> int:
    """A container often sees all of its host's cores, and may use only a few."""
    visible = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limits = [visible or 1]
    groups = system / "sys/fs/cgroup"
    own = Path()
    with suppress(OSError, IndexError):
        own = Path(re.findall(r"(?m)^0::/(.*)", (system / "proc/self/cgroup").read_text())[0])
    version_2 = [[groups / group / "cpu.max"] for group in (own, *own.parents)]
    version_1 = [groups / "cpu/cpu.cfs_quota_us", groups / "cpu/cpu.cfs_period_us"]
    for files in (*version_2, version_1):
        with suppress(OSError, ValueError):  # no limit is spelled max, or -1
            quota, period = (int(word) for file in files for word in file.read_text().split())
            if quota > 0:
                limits.append(math.ceil(quota / period))
    return min(limits)


def command_line(arguments: Sequence[str], resume: str = "") -> str:
    """The command as it was typed, with this key in place of any other."""
    own = list(arguments[: arguments.index("--")] if "--" in arguments else arguments)
    kept = [
        word
        for previous, word in zip(["", *own], own, strict=False)
        if "--resume" not in (previous, word.partition("=")[0])
    ]
    key = ["--resume", resume] if resume else []
    return shlex.join(["mutagate", *kept, *key, *arguments[len(own) :]])


def _count(text: str) -> int:
    if not re.fullmatch(r"0*[1-9][0-9]*", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def _key(text: str) -> str:
    if not re.fullmatch(r"[0-9a-fA-F]{1,64}", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a key, which is hexadecimal")
    return text.lower()


def _shard(text: str) -> Shard:
    found = re.fullmatch(r"([0-9]+)/([0-9]+)", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise argparse.ArgumentTypeError(f"{text!r} is not I/N with I from 1 to N, such as 2/3")
    return Shard(int(found[1]), int(found[2]))
