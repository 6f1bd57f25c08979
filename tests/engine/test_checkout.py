"""After any damage, a restore gives the marked state back."""

import os
import random
import shutil

import pytest

from mutagate.workspace.checkout import Checkout


def picture(top):
    return {
        str(path.relative_to(top)): (
            path.lstat().st_mode,
            os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes(),
        )
        for path in top.rglob("*")
    }


def damage(top, chance):
    paths = sorted(path for path in top.rglob("*") if not path.is_symlink()) or [top]
    path, other = chance.choice(paths), top / f"new{chance.randrange(3)}"
    action = chance.randrange(6)
    if path.is_dir():
        if action == 0 and not os.path.lexists(path / "made"):
            (path / "made").mkdir()
            (path / "made" / "file").write_text(str(chance.random()))
        elif action in (1, 2) and path != top:
            shutil.rmtree(path)
            path.mkdir() if action == 1 else path.symlink_to("nowhere")
        elif action == 3 and path != top and not os.path.lexists(other):
            path.rename(other)
    elif action < 3:
        path.write_text(f"{chance.randrange(10**4):4}")
    elif action == 3:
        path.chmod(0o700)
    else:
        path.unlink()
        if action == 4:
            path.mkdir()


@pytest.mark.parametrize("watched", [True, False], ids=["with inotify", "by scanning"])
def test_any_damage_is_undone_in_any_of_the_marked_states(tmp_path, watched):
    tree, top, chance = tmp_path / "tree", tmp_path / "top", random.Random(1)
    for name in ("a/b/one", "a/two", "c/three", "four"):
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_text("text")
        os.utime(tree / name, (0, 0))
    (tree / "link").symlink_to("four")
    (tmp_path / "store").mkdir()
    checkout = Checkout(top, tmp_path / "store", {"project": tree}, watched and os.name == "posix")
    states = [(checkout.mark(), picture(top))]
    for round_ in range(150):
        for _ in range(chance.randrange(4)):
            damage(top, chance)
        if round_ % 30 == 29:
            states.append((checkout.mark(), picture(top)))
        state, expected = chance.choice(states)
        checkout.restore(state)
        assert picture(top) == expected, round_
    checkout.close()
