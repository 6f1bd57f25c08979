import pytest

from mutagate.errors import UsageError
from mutagate.selection.targets import find_targets, read_sources, targets_among
from mutagate.settings import Project

CLUTTER = (
    "setup.py noxfile.py conftest.py docs/conf.py examples/a/setup.py examples/a/a.py tests/util.py"
    " build/lib/a/__init__.py .tox/a.py env/pyvenv.cfg env/lib/a.py node_modules/a/a.py"
)

# The settings, the source, and what else is there.
LAYOUTS = {
    "src": ({}, "src/a/__init__.py src/b.py", "scripts/release.py chore.py"),
    "lib": ({}, "lib/a/b.py", "tools/release.py"),
    "flat": ({}, "a/__init__.py b/__init__.py main.py", "manage.py scripts/release.py"),
    "single module": ({}, "a.py", "test_a.py a_test.py test.py"),
    "namespace": ({}, "company/a/__init__.py company/b/c/d.py", ""),
    "src is the package": ({}, "main.py src/__init__.py src/a.py", ""),
    "only scripts": ({}, "scripts/a.py", "scripts/test_a.py"),
    "a package named like a chore": ({}, "a.py build/__init__.py tools/__init__.py", ""),
    "tests inside": (
        {},
        "a/__init__.py a/test.py a/testing.py a/testing/tools.py a/docs/b.py a/setup.py",
        "a/tests/util.py a/conftest.py a/b/tests.py a/test/test_a.py a/test/util.py a/test_b.py",
    ),
    "two distributions": (
        {"libs/a/pyproject.toml": "", "b/setup.py": ""},
        "b/b/__init__.py libs/a/src/a/__init__.py",
        "libs/a/tests/util.py libs/a/docs/conf.py libs/a/noxfile.py",
    ),
    "pythonpath": (
        {"pytest.ini": "[pytest]\npythonpath = . scripts tests .. docs"},
        "scripts/b.py src/a.py",
        "",
    ),
    "python_files and testpaths": (
        {"tox.ini": "[pytest]\npython_files = check_*.py\ntestpaths = qa a"},
        "a/__init__.py",
        "a/check_a.py qa/check_b.py qa/util.py",
    ),
    "testpaths holds the source": (
        {"pyproject.toml": "[tool.pytest]\ntestpaths = ['a']\npython_files = ['*.py']"},
        "a/__init__.py",
        "a/test_a.py",
    ),
    "tests beside their subjects": (
        {"pytest.ini": "[pytest]\ntestpaths = a checks"},
        "a/__init__.py a/core.py b.py",
        "a/test_core.py checks/__init__.py checks/test_b.py checks/util.py",
    ),
    "ignored": ({".gitignore": "_version.py\nout/"}, "a/b.py", "a/_version.py out/a.py"),
    "faulty settings": ({"setup.cfg": "what", "pytest.toml": "["}, "a.py", ""),
}
BACKENDS = [
    "[tool.setuptools.packages.find]\nwhere = ['code']",
    "[tool.setuptools.packages.find]\nwhere = ['code']\ninclude = ['a*']",
    "[tool.setuptools]\npackage-dir = {'' = 'code'}\npackages = ['a']",
    "[tool.hatch.build.targets.wheel]\npackages = ['code/a', 'tests']",
    "[tool.poetry]\npackages = [{include = 'a', from = 'code'}]",
    "[tool.flit.module]\nname = 'code.a'",
    "[project]\nname = 'A'\n[tool.uv.build-backend]\nmodule-root = 'code'",
    "[tool.maturin]\npython-source = 'code'",
]
LAYOUTS |= {
    text: ({"pyproject.toml": text}, "code/a/b.py", "other/__init__.py") for text in BACKENDS
}
LAYOUTS["setup.cfg"] = ({"setup.cfg": "[options]\npackage_dir =\n  =code"}, "code/a.py", "b.py")
LAYOUTS["modules beside found packages"] = (
    {"setup.cfg": "[options]\npackages = find:\npy_modules = b"},
    "a/__init__.py b.py",
    "",
)


@pytest.fixture
def found(project, monkeypatch):
    monkeypatch.chdir(project.root)

    def find(names="", settings="", *paths):
        project.write(dict.fromkeys(names.split(), ""))
        if settings:
            project.write({"pyproject.toml": f"[tool.mutagate]\n{settings}"})
        return find_targets(Project.find(), paths)

    return find


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_source_is_found_with_no_settings(project, found, layout):
    settings, source, others = LAYOUTS[layout]
    clutter = CLUTTER.replace("build/lib/", "dist/") if "build/" in source else CLUTTER
    project.write(settings)
    everything = f"{source} {others} {clutter}"
    assert found(everything) == sorted(source.split())
    assert targets_among(Project.find(), everything.split()) == sorted(source.split())


def test_the_source_is_found_without_git(project, found):
    (project.root / ".git").rename(project.root / ".was-git")
    assert found("setup.py a.py") == ["a.py"]


def test_the_source_setting_replaces_the_search_and_a_path_replaces_the_setting(found):
    files = "a/b.py a/tests/c.py a/test_d.py examples/e.py f.py setup.py"
    assert found(files, "source = ['examples', 'a/test_d.py']") == ["a/test_d.py", "examples/e.py"]
    assert targets_among(Project.find(), ["examples/gone.py", "f.py"]) == ["examples/gone.py"]
    assert targets_among(Project.find(), ["a/test_d.py"]) == ["a/test_d.py"]
    assert found("", "", "a", "./f.py", "a/b.py") == found("", "", ".") == ["a/b.py", "f.py"]


def test_a_path_is_relative_to_the_current_folder(project, found, monkeypatch):
    found("a/b.py a/c.py")
    monkeypatch.chdir(project.root / "a")
    assert found("", "", "b.py") == ["a/b.py"]


def test_exclusions_apply_to_every_way_of_choosing(found):
    assert found("a/b.py a/old/c.py tests/d.py", "exclude = ['old', 'tests/*']") == ["a/b.py"]
    assert found("", "", "a/b.py") == targets_among(Project.find(), ["a/b.py", "a/old/c.py"])


@pytest.mark.parametrize(
    ("settings", "paths", "message"),
    [
        ("", ["b"], "b does not exist"),
        ("", [".."], "outside the project"),
        ("", ["a.py", "tests"], "no Python source in tests"),
        ("", ["tests/util.py"], "no Python source in tests/util.py"),
        ("", ["notes.txt"], "no Python source in notes.txt"),
        ("source = ['b']", [], r"b \(in tool.mutagate.source\) does not exist"),
        ("exclude = ['a.py']", [], "leaves nothing to mutate"),
        ("exclude = ['a.py']", ["a.py"], "leaves nothing to mutate in a.py"),
        ("exclude = ['b.py']", [], "'b.py' in tool.mutagate.exclude matches no"),
    ],
)
def test_a_path_or_filter_that_matches_nothing_is_refused(found, settings, paths, message):
    with pytest.raises(UsageError, match=message):
        found("a.py tests/util.py notes.txt", settings, *paths)


def test_a_project_of_tests_alone_is_told_how_to_name_its_source(project, found):
    never = "Tests, environments and files that git ignores are never mutated."
    with pytest.raises(UsageError) as unnamed:
        found("setup.py tests/test_a.py")
    assert str(unnamed.value) == (
        f"found no Python source in the project at {project.root}. {never} "
        "Name the source as a PATH, or in tool.mutagate.source."
    )
    with pytest.raises(UsageError) as named:
        found("", "", "tests")
    assert str(named.value) == f"found no Python source in tests. {never}"


def test_testpaths_are_left_out_of_a_named_folder_unless_it_lies_in_them(project, found):
    project.write({"pytest.ini": "[pytest]\ntestpaths = a/qa"})
    assert found("a/b.py a/qa/test_c.py a/qa/inner/d.py", "", "a") == ["a/b.py"]
    assert found("", "", "a/qa") == ["a/qa/inner/d.py"]


def test_a_link_is_never_a_target(project, found):
    (project.root.parent / "outside.py").touch()
    found("a/b.py")
    links = {"out.py": "../../outside.py", "up": "../..", "same.py": "b.py", "gone.py": "none"}
    for name, target in links.items():
        (project.root / "a" / name).symlink_to(target)
    assert found() == found("", "", "a/same.py") == ["a/b.py"]
    assert targets_among(Project.find(), ["a/out.py", "a/up/outside.py"]) == []
    with pytest.raises(UsageError, match="links out of it"):
        found("", "", "a/out.py")


def test_a_file_that_cannot_be_decoded_is_named_with_its_line(project):
    project.write({"a.py": b"\na\nb = '\xe9'", "b.py": b"# coding: none", "c.py": "c"})
    files, messages = read_sources(project.root, ["a.py", "b.py", "c.py"])
    assert [file.path for file in files] == ["c.py"]
    assert [message.split(": ")[0] for message in messages] == ["a.py:3", "b.py:1"]
