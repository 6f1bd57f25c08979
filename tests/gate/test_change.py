import json

import pytest

from mutagate.git.history import NoMergeBase, ci_targets, file_at, merge_base, names_at
from mutagate.selection.change import FileChange, Hunk, change_since, changed_lines
from support.project import Project

LINES = "".join(f"value_{n} = {n}\n" for n in range(1, 21))
EDITED = LINES.replace("= 5\n", "= 50\n").replace("= 7\n", "= 70\n")

pytestmark = pytest.mark.usefixtures("environment")


def lines(root, ref="main"):
    return {path: set(file.lines) for path, file in changed_lines(root, ref).files.items()}


def test_committed_staged_unstaged_and_untracked_work_all_count(project):
    project.commit(dict.fromkeys(["a.py", "b.py", "c.py"], LINES) | {".gitignore": "built.py"})
    project.git("checkout", "-q", "-b", "work")
    project.commit({"a.py": EDITED}).write({"b.py": EDITED}).git("add", "b.py")
    project.write({"c.py": EDITED, "new.py": "x = 1\n", "built.py": "x = 1\n"})
    project.write({"env/pyvenv.cfg": "", "env/lib.py": "x = 1\n"})
    assert lines(project.root) == {"a.py": {5, 7}, "b.py": {5, 7}, "c.py": {5, 7}, "new.py": {1}}


def test_what_the_target_branch_did_since_is_no_part_of_the_change(project):
    project.commit({"a.py": LINES}).git("branch", "work")
    project.commit({"a.py": EDITED}).git("checkout", "-q", "work")
    assert changed_lines(project.root, "main").is_empty


def test_an_unstaged_rename_is_followed_and_nothing_is_written(project):
    project.commit({"a.py": LINES, "gone.py": "import this\n"})
    (project.root / "a.py").unlink()
    (project.root / "gone.py").unlink()
    project.write({"b.py": LINES.replace("value_3 = 3\n", "")})

    def git_files():
        return {p: p.read_bytes() for p in (project.root / ".git").rglob("*") if p.is_file()}

    before = git_files()
    change = changed_lines(project.root, "main")
    assert (change.renamed, change.deleted) == ({"a.py": "b.py"}, {"gone.py": b"import this\n"})
    assert change.files["b.py"].hunks == (Hunk(range(3, 4), range(3, 3)),)
    assert change.files["b.py"].old == LINES.encode()
    assert git_files() == before


def test_no_setting_or_attribute_of_gits_changes_the_lines(project, monkeypatch, tmp_path):
    name = "a b/é [x].py"
    project.commit({name: LINES, "old.py": LINES.upper(), ".gitattributes": "*.py binary diff=x\n"})
    project.write({name: EDITED, "new.py": EDITED.upper()})
    (project.root / "old.py").unlink()
    (tmp_path / "attributes").write_text("* -diff\n")
    (tmp_path / "config").write_text(
        "[diff]\nnoprefix=true\nexternal=false\nalgorithm=patience\ncontext=9\ninterHunkContext=9\n"
        'renames=false\nrenameLimit=1\nrelative=true\n[diff "x"]\ntextconv=false\n'
        f"[color]\nui=always\n[core]\nquotePath=true\nattributesFile={tmp_path.as_posix()}/attributes\n"
        "[safe]\nbareRepository=explicit\n[status]\nshowUntrackedFiles=no\n"
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    monkeypatch.setenv("GIT_DIFF_OPTS", "--unified=5")
    assert lines(project.root) == {name: {5, 7}, "new.py": {5, 7}}


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_lines_are_counted_as_python_counts_them(project, end):
    project.commit({"a.py": LINES, "b.py": LINES, "notes.txt": "a\n"})
    project.write({"a.py": LINES.replace("\n", end).encode("utf-8-sig"), "notes.txt": b"a\r\n"})
    assert changed_lines(project.root, "main").is_empty
    project.write({"b.py": EDITED.replace("\n", end).encode()})
    assert lines(project.root) == {"b.py": {5, 7}}


def test_a_file_that_a_checkout_rewrites_is_compared_as_checked_out(project):
    project.git("config", "filter.case.clean", "tr a-z A-Z")
    project.git("config", "filter.case.smudge", "tr A-Z a-z")
    project.commit({".gitattributes": "*.py filter=case\n", "a.py": LINES}).write({"a.py": EDITED})
    assert lines(project.root) == {"a.py": {5, 7}}


def test_a_file_that_git_was_told_not_to_look_at_counts(project):
    project.commit(dict.fromkeys(["a.py", "b.py", "sparse.py"], LINES))
    project.git("update-index", "--assume-unchanged", "a.py")
    project.git("update-index", "--skip-worktree", "b.py", "sparse.py")
    (project.write({"a.py": EDITED, "b.py": EDITED}).root / "sparse.py").unlink()
    assert lines(project.root) == {"a.py": {5, 7}, "b.py": {5, 7}}
    assert changed_lines(project.root, "main").deleted == {}


def test_a_project_in_a_subfolder_sees_its_own_files_only(project):
    project.commit({"sub/a.py": LINES, "other/a.py": LINES, "top.json": "1"})
    project.write({"sub/a.py": EDITED, "other/a.py": EDITED, "other/new.py": "x"})
    root = project.root / "sub"
    assert lines(root) == {"a.py": {5, 7}}
    assert names_at(root, "main") == ["a.py"]
    assert file_at(root, "main", "../top.json") == b"1"
    assert file_at(root, "main", "../../outside") is None
    assert file_at(root, "main", "../other") is None
    assert names_at(root, "main", "../..") == []


def test_bytecode_is_no_change_and_a_deleted_file_is_one(project):
    project.commit({"README": "a", "a.py": LINES}).write(
        {"__pycache__/a.pyc": "", "v/pyvenv.cfg": ""}
    )
    assert changed_lines(project.root, "main").is_empty
    for name in ("README", "a.py"):
        (project.root / name).unlink()
        assert not changed_lines(project.root, "main").is_empty
        project.git("checkout", "-q", name)


@pytest.mark.parametrize("edited", ["000", "199", "200"])
def test_one_real_edit_is_found_among_many_new_line_ends(project, edited):
    names = [f"{number:03}" for number in range(201)]
    project.commit(dict.fromkeys(names, b"a\n")).write(dict.fromkeys(names, b"a\r\n"))
    assert not changed_lines(project.write({edited: "b"}).root, "main").is_empty


def test_a_line_put_first_moves_no_other(project):
    assert lines(project.commit({"a.py": LINES}).write({"a.py": f"x\n{LINES}"}).root) == {
        "a.py": {1}
    }


def test_a_module_that_was_staged_and_deleted_again_is_no_change(project):
    project.commit().write({"a.py": "x"}).git("add", "a.py")
    (project.root / "a.py").unlink()
    assert change_since(project.root, "main", even_if_ignored=["a.py"]).is_empty


def test_a_new_file_has_no_old_version(project):
    change = changed_lines(project.commit().write({"a.py": "x"}).root, "main")
    assert change.files["a.py"] == FileChange(
        "a.py", None, b"", b"x", (Hunk(range(1, 1), range(1, 2)),)
    )
    assert (change.renamed, change.is_empty) == ({}, False)


@pytest.mark.parametrize("files", [{"README": "b"}, {"NEW": "b"}])
def test_a_change_of_other_files_is_not_empty(project, files):
    change = changed_lines(project.commit({"README": "a"}).write(files).root, "main")
    assert (change.files, change.is_empty) == ({}, False)


@pytest.fixture
def clone(project, tmp_path):
    """Of a repository whose default branch is trunk, and where `work` left `release`."""
    project.commit({"app.py": LINES}).git("branch", "-m", "trunk")
    project.git("checkout", "-q", "-b", "release")
    project.commit(message="Release").git("checkout", "-q", "-b", "work")
    project.commit(message="Work").git("checkout", "-q", "trunk")

    def make(*options):
        project.git("clone", "-q", "-b", "work", *options, project.root.as_uri(), tmp_path / "c")
        return Project(tmp_path / "c", git=False).root

    return make


def test_the_base_defaults_to_the_pull_requests_target_else_the_default_branch(
    project, clone, monkeypatch
):
    root = clone()
    assert merge_base(root, None) == project.git("rev-parse", "trunk").strip()
    monkeypatch.setenv("CI_DEFAULT_BRANCH", "work")
    assert merge_base(root, None) == project.git("rev-parse", "work").strip()
    monkeypatch.setenv("GITHUB_BASE_REF", "release")
    assert merge_base(root, None) == project.git("rev-parse", "release").strip()
    monkeypatch.setenv("GITHUB_BASE_REF", "missing")
    with pytest.raises(NoMergeBase, match=r"origin/missing.*no such branch"):
        merge_base(root, None)


@pytest.mark.parametrize(
    ("variables", "event", "first"),
    [
        ({}, {"merge_group": {"base_sha": "abc", "base_ref": "refs/heads/x"}}, "abc"),
        ({}, {"pull_request": {"base": {"ref": "x", "sha": "abc"}}, "merge_group": None}, "o/x"),
        ({"GITHUB_REF": "refs/heads/gh-readonly-queue/v/1/pr-2-abc"}, {}, "o/v/1"),
        ({"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "x"}, {}, "o/x"),
        (
            {"CI_MERGE_REQUEST_DIFF_BASE_SHA": "a", "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": ""},
            {},
            "a",
        ),
        ({"GITHUB_BASE_REF": "", "GITHUB_REF": "refs/heads/x"}, {}, None),
    ],
)
def test_each_service_names_its_target(tmp_path, variables, event, first):
    (tmp_path / "event").write_text(json.dumps(event))
    targets = ci_targets(variables | {"GITHUB_EVENT_PATH": str(tmp_path / "event")}, "o")
    assert next(iter(targets), None) == first


@pytest.mark.parametrize("branches", ["--single-branch", "--no-single-branch"])
def test_a_shallow_clone_is_never_an_empty_change(project, clone, branches):
    result = project.mutagate("gate", code=3, cwd=clone("--depth=1", branches))
    assert "this clone is shallow" in result.stderr
    assert "git fetch --unshallow" in result.stderr


def test_each_other_lack_of_a_merge_base_is_explained(project, tmp_path):
    def refusal(root, ref=None):
        with pytest.raises(NoMergeBase) as caught:
            merge_base(root, ref)
        return str(caught.value)

    assert "git checkout" in refusal(tmp_path)
    assert "no commit yet" in refusal(project.root)
    project.commit().git("checkout", "-q", "--orphan", "master")
    assert "either of main and master" in refusal(project.commit(message="Other").root)
    assert "share no commit" in refusal(project.root, "main")
    assert "no such branch" in refusal(project.root, "--all")
