import os
import sysconfig

import pytest


@pytest.fixture
def shop(project):
    """A project with 4 of 6 lines and exits covered, whose environment is the active one."""
    for name in ("ARGS", "MAKEFLAGS", "MAKELEVEL", "MFLAGS", "COVERAGE_RCFILE"):
        project.env.pop(name, None)
    project.env["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), project.env["PATH"]])
    sign = """
        def sign(n):
            if n < 0:
                return -1
            return 1
    """
    test = """
        from shop.sign import sign

        def test_sign():
            assert sign(2) == 1
    """
    files = {"shop/__init__.py": "", "shop/sign.py": sign, "tests/test_sign.py": test}
    return project.write(files | {"conftest.py": ""})
