import json

import pytest

from mutagate.errors import UsageError
from mutagate.selection.layout import Decision, parse_layout
from mutagate.selection.layout_faults import entry_faults

KNOWN = {"src/app/__init__.py", "src/app/a.py", "src/app/sub/__init__.py", "src/app/sub/b.py"}
KNOWN |= {"lib/tool.py", "main.py", "examples/main.py"}
SCOPES = {"main.py": ["Store", "Store.delete", "send"]}


def faults(critical, not_critical=None):
    document = {"mutation_critical": critical, "mutation_not_critical": not_critical or {}}
    named = {each: each.files(KNOWN) for each in parse_layout(json.dumps(document), "l.json")}
    return list(entry_faults(named, KNOWN, SCOPES))


def test_both_lists_are_read_and_other_keys_are_left_alone():
    text = '{"mutation_critical": {"a": " x "}, "mutation_not_critical": {"b": null}, "c": [1]}'
    assert parse_layout(text, "l.json") == [Decision("a", "x", True), Decision("b", "", False)]
    assert parse_layout("{}", "l.json") == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"a": 1,}', "l.json is not valid JSON.*line 2"),
        ("[]", "l.json must be an object"),
        ('{"mutation_critical": ["a"]}', "l.json: mutation_critical must map names to reasons"),
        ('{"mutation_critical": {}, "mutation_critical": {}}', "has mutation_critical twice"),
    ],
)
def test_a_malformed_layout_is_refused(text, message):
    with pytest.raises(UsageError, match=message):
        parse_layout(text, "l.json")


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("src/app/a.py", ["src/app/a.py"]),
        (" ./src\\app\\a.py :: f", ["src/app/a.py"]),
        ("app.a", ["src/app/a.py"]),
        ("src.app.a", ["src/app/a.py"]),
        ("tool", ["lib/tool.py"]),
        ("main", ["main.py"]),
        ("app.sub", ["src/app/sub/__init__.py", "src/app/sub/b.py"]),
        ("src/app/sub/", ["src/app/sub/__init__.py", "src/app/sub/b.py"]),
        ("lib\\", ["lib/tool.py"]),
        ("app.sub::f", ["src/app/sub/__init__.py"]),
        ("src/app/sub::f", []),
        ("src/app/su", []),
        ("a", []),
        ("sub.b", []),
        ("", []),
    ],
)
def test_a_name_is_a_path_or_a_dotted_module(name, files):
    assert Decision(name, "why", True).files(KNOWN) == files


def test_src_holds_top_level_modules_even_with_an_init_file():
    known = {"src/__init__.py", "src/a.py", "old/a.py"}
    assert Decision("a", "why", True).files(known) == ["src/a.py"]


def test_clearing_a_package_by_its_dotted_name_does_not_clear_its_modules():
    assert Decision("app.sub", "why", False).files(KNOWN) == ["src/app/sub/__init__.py"]


@pytest.mark.parametrize("spelling", ["f.g", " f.<locals>.g", "f::g"])
def test_a_scope_can_be_spelled_as_python_or_pytest_would(spelling):
    assert Decision(f"a.py::{spelling}", "why", True).scope == "f.g"


def test_no_name_leads_out_of_the_project():
    assert Decision("a.b", "", True).likely_paths == ["a.b", "a/b", "src/a/b"]
    for name in ("/etc/a.py", "../a.py", "C:/a.py", "", "..."):
        assert Decision(name, "", True).likely_paths == []


def test_sound_entries_have_no_fault():
    doors = {"main.py::Store.delete": "x", "app.sub.b": "x", "app.a::unparsed": "x"}
    assert faults(doors, {"main.py": "x", "main::send": "x", "src/app/sub/": "x"}) == []


def test_an_entry_needs_a_reason():
    assert faults({"main.py": " "}, {"tool": ""}) == [
        '"main.py" has no reason. Say why it is a door.',
        '"tool" has no reason. Say why it is not a door.',
    ]


def test_an_entry_that_names_nothing_gets_the_nearest_name():
    assert faults({"mian.py": "x", "main::Store.remove": "x", "é": "x"}) == [
        "\"mian.py\" names nothing: there is no such module. Did you mean 'main.py'?",
        '"main::Store.remove" names nothing: main.py does not define Store.remove. '
        "Did you mean 'Store.delete'?",
        '"é" names nothing: there is no such module.',
    ]


@pytest.mark.parametrize(
    ("door", "cleared", "through"),
    [
        ("main.py", "main.py", ""),
        ("main.py", "main", ', through "main.py"'),
        ("main.py", "main.py::send", ', through "main.py"'),
        ("main::Store", "main::Store.delete", ', through "main::Store"'),
        ("app", "app.a", ', through "app"'),
    ],
)
def test_code_cannot_be_in_both_lists(door, cleared, through):
    assert faults({door: "x"}, {cleared: "y"}) == [
        f'"{cleared}" is in both lists{through}. It counts as a door. Keep one entry.'
    ]
