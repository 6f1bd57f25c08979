"""No child loads bytecode built from another revision.

CPython validates a .pyc by size and by mtime in whole seconds, so it cannot see `==` become `!=`.
"""

import os
import shutil

NO_BYTECODE_FLAG = "-B"
NO_BYTECODE_VARIABLES = {"PYTHONDONTWRITEBYTECODE": "1"}


def purge_bytecode(target: str) -> None:
    cache = os.path.join(os.path.dirname(target), "__pycache__")
    if os.path.islink(cache):
        os.unlink(cache)
    elif os.path.isdir(cache):
        shutil.rmtree(cache)
