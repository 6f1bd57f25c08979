import os
from pathlib import Path

import pytest

from mutagate.files import install

posix = pytest.mark.skipif(os.name != "posix", reason="needs modes, links and pipes")


def test_files_are_made_with_their_folders_and_no_draft_stays(tmp_path):
    install({tmp_path / "a/b/c": b"1", tmp_path / "a/b/d": b"2"})
    assert {each.name: each.read_bytes() for each in tmp_path.glob("a/b/*")} == {
        "c": b"1",
        "d": b"2",
    }


def test_no_file_is_replaced_unless_all_could_be_written(tmp_path):
    (tmp_path / "kept").write_bytes(b"old")
    with pytest.raises(OSError):
        install({tmp_path / "kept": b"new", tmp_path / "kept/below": b"new"})
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


def test_a_draft_is_hidden_beside_its_file_and_is_this_process_s_own(tmp_path, monkeypatch):
    moved = []
    monkeypatch.setattr(Path, "replace", lambda draft, _: moved.append(draft))
    install({tmp_path / "a": b""})
    assert moved == [tmp_path / f".a.{os.getpid()}.tmp"]


@posix
def test_a_replaced_file_keeps_its_mode_and_the_links_to_it(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o700)
    link.symlink_to(real)
    install({link: b"new"})
    assert link.is_symlink()
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (b"new", 0o700)


@posix
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        install({pipe: b"1", tmp_path / "after": b"2"})
        assert reader.read() == b"1"
    assert pipe.is_fifo() and (tmp_path / "after").exists()


def test_our_own_streams_are_written_to_as_they_are(tmp_path, capsys):
    install({Path("/dev/stdout"): b"1", Path("/dev/stderr"): b"2", tmp_path / "after": b"3"})
    assert tuple(capsys.readouterr()) == ("1", "2")
    assert (tmp_path / "after").exists()
