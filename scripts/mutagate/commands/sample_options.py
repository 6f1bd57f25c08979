"""The options that choose the sample, for gate and sample alike."""

import argparse
import re

from mutagate.selection.sample import DEFAULT_MOST


def add_sample_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--base",
        metavar="REF",
        help="what the change will be merged into (default: the target of the pull request or "
        "merge queue, else the remote's default branch)",
    )
    parser.add_argument(
        "--max",
        dest="most",
        type=_most,
        default=DEFAULT_MOST,
        metavar="N|all",
        help="the size of the sample; mutants in doors are all taken (default: %(default)s)",
    )
    parser.add_argument(
        "--all-doors", action="store_true", help="add every mutant of every door, changed or not"
    )


def _most(text: str) -> int | None:
    if text == "all":
        return None
    if not re.fullmatch(r"[0-9]+", text):
        raise argparse.ArgumentTypeError(f"{text!r} is neither a whole number nor 'all'")
    return int(text)
