"""What a working tree holds, and a small repository that stands in for it in a copy."""

import json
import os
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from mutagate.git.command import GitError, git, split_names

# The settings that change what git answers about a tree. The rest may name programs or secrets.
_KEPT_SETTINGS = re.compile(
    r"core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|sparsecheckout(cone)?)"
    r"|index\.sparse|user\.(name|email)|remote\..+\.url|submodule\..+\.(url|active)"
)
BORROWED_OBJECTS = ".git/objects/info/alternates"
_URL_CREDENTIALS = re.compile(r"(?<=://)[^/@]*@")


@dataclass(frozen=True)
class Repository:
    top: Path
    private: Path  # this worktree's git folder
    common: Path  # the git folder that all worktrees share
    object_format: str
    head: str  # empty before the first commit

    @classmethod
    def holding(cls, folder: Path) -> Self | None:
        """None where git is missing, or knows no repository there that it will read."""
        questions = ("--show-toplevel", "--git-dir", "--git-common-dir", "--show-object-format")
        try:
            answer = git(folder, "rev-parse", *questions, "HEAD", "--")
        except GitError:
            try:
                answer = git(folder, "rev-parse", *questions) + b"\n"
            except GitError:
                return None
        top, private, common, object_format, head = os.fsdecode(answer).split("\n")[:5]
        places = ((folder / each).resolve() for each in (top, private, common))
        return cls(next(places), next(places), next(places), object_format, head)

    def files(self) -> tuple[set[str], set[str]]:
        """The tracked paths, and the untracked ones that are not ignored.

        A submodule or a nested repository is one path.
        """
        listing = git(
            self.top, "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"
        )
        tracked: set[str] = set()
        untracked: set[str] = set()
        for line in split_names(listing):
            (untracked if line[0] == "?" else tracked).add(line[2:].rstrip("/"))
        return tracked, untracked

    def share_into(self, tree: Path) -> None:
        """Make tree a clone that borrows our objects, with hooks off and a detached HEAD.

        `git clone --shared` takes several times as long, and copies a shallow repository whole.
        """
        refs = git(self.top, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads",
                   "refs/remotes", "refs/tags")  # fmt: skip
        contents = {
            "HEAD": f"{self.head or 'ref: refs/heads/main'}\n".encode(),
            "config": os.fsencode(self._settings()),
            "packed-refs": refs,
            "objects/info/alternates": os.fsencode(f"{(self.common / 'objects').as_posix()}\n"),
        }
        clone = tree / ".git"
        for folder in ("objects/info", "objects/pack", "refs/heads", "refs/tags", "info"):
            (clone / folder).mkdir(parents=True)
        for name, content in contents.items():
            (clone / name).write_bytes(content)
        split_index = [path.name for path in self.private.glob("sharedindex.*")]
        for source, names in (
            (self.private, ["index", "info/sparse-checkout", *split_index]),
            (self.common, ["shallow", "info/exclude", "info/attributes"]),
        ):
            for name in names:
                if (source / name).is_file():
                    shutil.copyfile(source / name, clone / name)

    def _settings(self) -> str:
        settings = [("core.hooksPath", os.devnull), ("gc.auto", "0"), ("maintenance.auto", "false")]
        if self.object_format != "sha1":
            settings += [("core.repositoryFormatVersion", "1")]
            settings += [("extensions.objectFormat", self.object_format)]
        for line in split_names(git(self.top, "config", "-z", "--list")):
            key, has_value, value = line.partition("\n")
            if _KEPT_SETTINGS.fullmatch(key):
                settings.append((key, _URL_CREDENTIALS.sub("", value) if has_value else "true"))
                if key.startswith("remote."):
                    # A mutant must not be able to push to the real remote by its name.
                    settings.append((key.removesuffix("url") + "pushurl", os.devnull))
        return "".join(_setting(key, value) for key, value in settings)


def committed_files(folder: Path) -> list[str]:
    """The files of HEAD below this folder, relative to it."""
    return split_names(git(folder, "ls-tree", "-r", "-z", "--name-only", "HEAD"))


def restore_from_head(folder: Path, paths: Iterable[str]) -> None:
    """Overwrites files, so it is for a clone of ours alone."""
    listing = b"\0".join(map(os.fsencode, paths))
    git(folder, "restore", "--source=HEAD", "--pathspec-from-file=-", "--pathspec-file-nul",
        stdin=listing)  # fmt: skip


def pack_objects(clone: Path, destination: Path) -> None:
    """Write every object that a shared clone borrows into a folder, as one pack."""
    # A partial clone lacks some objects, and is usable without them.
    wanted = git(
        clone, "rev-list", "--objects", "--all", "--indexed-objects", "--missing=allow-any"
    )
    git(clone, "pack-objects", "--quiet", "--window=0", str(destination / "pack"), stdin=wanted)


def _setting(key: str, value: str) -> str:
    section, *middle, name = key.split(".")
    header = f"{section} {_quoted('.'.join(middle))}" if middle else section
    return f"[{header}]\n\t{name} = {_quoted(value)}\n"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
