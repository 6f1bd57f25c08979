"""The private temp folder of a run, and the clearing of those that killed runs left."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mutagate.locks import try_lock

_PREFIX = "mutagate-"
_LOCK = "mutagate.lock"
# The path of a Unix socket holds about 100 bytes, and tests make theirs below the scratch folder.
_LONGEST_PARENT = 48


@contextmanager
def scratch_folder() -> Iterator[Path]:
    parent = _parent()
    _clear_orphans(parent)
    scratch = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
    try:
        with (scratch / _LOCK).open("wb", buffering=0) as lock:
            try_lock(lock)
            lock.write(b"%d\n" % os.getpid())
            try:
                yield scratch
            finally:
                _empty(scratch)
    finally:
        # This also finishes the job where a signal cut the first attempt short.
        _remove(scratch)


def _parent() -> Path:
    parent = Path(tempfile.gettempdir()).resolve()
    if os.name == "posix" and len(bytes(parent)) > _LONGEST_PARENT and os.access("/tmp", os.W_OK):
        return Path("/tmp").resolve()
    return parent


def _clear_orphans(parent: Path) -> None:
    for folder in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if not _is_own_folder(folder):
                continue
            with (folder / _LOCK).open("r+b") as lock:
                # An empty lock file belongs to a run that is about to take it.
                if not (lock.read(1) and try_lock(lock)):
                    continue
                _empty(folder)
            _remove(folder)


def _is_own_folder(path: Path) -> bool:
    found = path.lstat()
    return stat.S_ISDIR(found.st_mode) and (os.name != "posix" or found.st_uid == os.getuid())


def _empty(scratch: Path) -> None:
    """The lock goes last, so that a run killed in here still leaves a recognisable orphan."""
    with suppress(OSError):
        for path in scratch.iterdir():
            if path.name != _LOCK:
                _remove(path)


def _remove(path: Path) -> None:
    with suppress(OSError):
        if not stat.S_ISDIR(path.lstat().st_mode):
            path.unlink()
            return
        shutil.rmtree(path, ignore_errors=True)
        if path.exists():
            _make_writable(path)
            shutil.rmtree(path, ignore_errors=True)


def _make_writable(top: Path) -> None:
    top.chmod(stat.S_IRWXU)
    for folder, folders, files in os.walk(top):
        # Only Windows refuses to delete a read-only file.
        for name in folders + files if os.name == "nt" else folders:
            if not (path := Path(folder, name)).is_symlink():
                path.chmod(stat.S_IRWXU)
