#!/usr/bin/env python3
"""Judge a sample of the changed lines: the same as `mutagate gate`."""

import sys

from mutagate.cli import main

if __name__ == "__main__":
    sys.exit(main(["gate", *sys.argv[1:]]))
