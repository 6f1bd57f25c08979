#!/usr/bin/env python3
"""Print what the gate would judge: the same as `mutagate sample`."""

import sys

from mutagate.cli import main

if __name__ == "__main__":
    sys.exit(main(["sample", *sys.argv[1:]]))
