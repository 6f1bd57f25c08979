import os
import stat

import pytest

from mutagate.workspace.checkout import Checkout

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs modes and links")


@pytest.fixture
def checkout(tmp_path):
    (tmp_path / "tree/pkg").mkdir(parents=True)
    (tmp_path / "tree/pkg/a.py").write_text("original")
    (tmp_path / "tree/pkg/a.py").chmod(0o750)
    made = Checkout(tmp_path / "top", tmp_path, {"copy": tmp_path / "tree"}, linux=False)
    yield made
    made.close()


def test_an_edit_keeps_the_mode_drops_the_bytecode_and_follows_no_link(checkout, tmp_path):
    original, copy = tmp_path / "tree/pkg/a.py", tmp_path / "top/copy/pkg/a.py"
    copy.unlink()
    copy.symlink_to(original)
    (copy.parent / "__pycache__").mkdir()
    checkout.edit(str(copy), b"mutant")
    assert (copy.read_text(), original.read_text()) == ("mutant", "original")
    assert (os.listdir(copy.parent), stat.S_IMODE(copy.stat().st_mode)) == (["a.py"], 0o750)


def test_a_restore_follows_no_link_out_of_the_workspace(checkout, tmp_path):
    state, package = checkout.mark(), tmp_path / "top/copy/pkg"
    package.rename(tmp_path / "outside")
    (tmp_path / "outside/theirs").touch()
    package.symlink_to(tmp_path / "outside")
    checkout.restore(state)
    assert os.listdir(package) == ["a.py"]
    assert sorted(os.listdir(tmp_path / "outside")) == ["a.py", "theirs"]
