#!/usr/bin/env python3
"""Judge every mutant: the same as `mutagate run`."""

import sys

from mutagate.cli import main

if __name__ == "__main__":
    sys.exit(main(["run", *sys.argv[1:]]))
