"""What git ignores in a folder."""

from pathlib import Path

from mutagate.git.command import GitError, git, split_names


def ignored_paths(folder: Path) -> set[str]:
    """Relative to the folder, with an ignored folder as one path. Empty without a repository."""
    options = ("--others", "--ignored", "--exclude-standard", "--directory")
    try:
        listing = git(folder, "ls-files", "-z", *options)
    except GitError:
        return set()
    return {path.rstrip("/") for path in split_names(listing)}
