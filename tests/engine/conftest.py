import json
import os
from pathlib import Path

import coverage
import pytest


@pytest.fixture
def measured(project):
    """Count the runner's processes too, if coverage is on. Every fork then saves a file."""
    if config := os.environ.get("COVERAGE_PROCESS_CONFIG"):
        data = Path(coverage.Coverage.current().config.data_file).resolve().parent
        project.write(
            {"pyproject.toml": f"[tool.mutagate]\nallow_write = [{json.dumps(str(data))}]"}
        )
        project.env["RUNNER_COVERAGE_CONFIG"] = config
        project.env["PYTHONPATH"] = str(Path(__file__).parents[1] / "support" / "measure_runner")
