#!/usr/bin/env python3
"""Check that every possible door has a decision: the same as `mutagate layout`."""

import sys

from mutagate.cli import main

if __name__ == "__main__":
    sys.exit(main(["layout", *sys.argv[1:]]))
