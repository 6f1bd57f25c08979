"""Projects written to a size."""

_FUNCTION = """
def rate_{n}(amount, tier):
    total = amount * {n} + tier
    if amount > 100 and tier != 3:
        total -= amount // 10
    for step in range(tier):
        total += step
    return max(total, 0)
"""
_TEST = """
@pytest.mark.parametrize("case", range({cases}))
def test_rate_{n}(case{fixture}):
    assert module.rate_{n}(10, 2) == 10 * {n} + 3
    assert module.rate_{n}(200, 1) == 200 * {n} - 19
"""
_SLOW_FIXTURE = """
import time, pytest

@pytest.fixture(scope="session")
def warehouse():
    time.sleep(2)
"""


def shop(files: int, functions: int, cases: int = 1, slow: bool = False) -> dict[str, str]:
    """With `slow`, every module imports pandas and every test needs a 2 s session fixture."""
    numbers, fixture = range(2, functions + 2), ", warehouse" * slow
    code = "import pandas\n" * slow + "".join(_FUNCTION.format(n=n) for n in numbers)
    tests = "".join(_TEST.format(n=n, cases=cases, fixture=fixture) for n in numbers)
    project = {"pyproject.toml": "", "shop/__init__.py": "", "tests/conftest.py": _SLOW_FIXTURE}
    for file in range(files):
        project[f"shop/part_{file}.py"] = code
        header = f"import pytest\nfrom shop import part_{file} as module\n"
        project[f"tests/test_part_{file}.py"] = header + tests
    return project


def one_function(lines: int) -> dict[str, str]:
    steps = "".join(
        f"    total += {n}\n" if n % 10 == 0 else f"    v{n} = total\n" for n in range(lines)
    )
    expected = sum(range(0, lines, 10))
    return {
        "long.py": f"def long(total):\n{steps}    return total\n",
        "test_long.py": f"import long\n\ndef test_long():\n    assert long.long(0) == {expected}\n",
    }


def loops(count: int) -> dict[str, str]:
    function = "def down_{0}(n):\n    while n > 0:\n        n -= 1\n    return n\n"
    test = "def test_{0}():\n    assert loops.down_{0}(5) == 0\n"
    return {
        "loops.py": "".join(map(function.format, range(count))),
        "test_loops.py": "import loops\n" + "".join(map(test.format, range(count))),
    }
