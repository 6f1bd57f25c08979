#!/usr/bin/env python3
"""Hold the branch-coverage floor: the same as `mutagate coverage`."""

import sys

from mutagate.cli import main

if __name__ == "__main__":
    sys.exit(main(["coverage", *sys.argv[1:]]))
