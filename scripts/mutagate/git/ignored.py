"""What git ignores in a folder."""

import os
from pathlib import Path

from mutagate.git.command import GitError, git


def ignored_paths(folder: Path) -> set[str]:
    """Relative to the folder, with an ignored folder as one path. None without a repository."""
    options = ("--others", "--ignored", "--exclude-standard", "--directory")
    try:
        listing = git(folder, "ls-files", "-z", *options)
    except GitError:
        return set()
    return {path.rstrip("/") for path in os.fsdecode(listing).split("\0")[:-1]}
