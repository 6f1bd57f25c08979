"""Lets this repository's own coverage see into the runner, which otherwise starts without it."""

import os
import sys

if "_mutagate_runner" in sys.orig_argv:
    import coverage

    os.environ["COVERAGE_PROCESS_CONFIG"] = os.environ["RUNNER_COVERAGE_CONFIG"]
    coverage.process_startup(force=True)
    del os.environ["COVERAGE_PROCESS_CONFIG"]
