import json

LAYOUT = "docs/design/layout.json"


def test_the_printed_lines_can_be_pasted_and_then_need_only_reasons(repository):
    repository.write({"app/é.py": "def f():\n    import smtplib\n", "app/b.py": "import socket\n"})
    repository.write({"tests/test_a.py": "import socket\n"})
    output = repository.mutagate("layout", code=1).stdout
    assert "app/é.py:2: imports smtplib, and has no decision." in output
    pasted = json.loads("{" + output.partition("with a reason each:")[2].partition("RED")[0] + "}")
    repository.layout(pasted)
    assert repository.mutagate("layout", code=1).stdout.count("has no reason") == 2
    repository.layout({"app/é.py::f": "mails"}, {"app.b": "reads"})
    assert "GREEN" in repository.mutagate("layout").stdout


def test_a_direct_write_is_advice_only_and_only_while_undecided(repository):
    repository.write({"app/out.py": "open('a', 'w')\n", "app/old.py": "print 'w'\n"})
    output = repository.mutagate("layout").stdout
    assert "app/out.py:1: deletes or writes files" in output
    assert "app/store.py" not in output


def test_an_entry_must_name_something_though_not_in_the_source(repository):
    repository.write({"scripts/deploy/push.py": "", "scripts/wipe.py": ""})
    names = ["app/store.py::remove", "app/gone.py", "scripts/deploy/", "scripts/wipe.py"]
    repository.layout(dict.fromkeys(names, "why"))
    output = repository.mutagate("layout", code=1).stdout
    assert "app/store.py does not define remove" in output
    assert output.endswith("RED: the layout check found 2 faults.\n")


def test_without_a_layout_file_no_door_is_defined(repository):
    (repository.root / LAYOUT).unlink()
    assert "no door is defined" in repository.mutagate("layout").stdout
    repository.write({"app/net.py": "import requests\n"})
    assert '"app/net.py": ""' in repository.mutagate("layout", code=1).stdout
    assert "No door is defined" in repository.branch().mutagate("gate").stdout


def test_a_layout_as_windows_saves_it_is_read_alike(repository):
    text = (repository.root / LAYOUT).read_text().replace("app/", "app\\\\")
    repository.write({LAYOUT: text.replace("\n", "\r\n").encode("utf-8-sig")})
    assert repository.mutagate("layout").stdout.endswith("1 door.\n")
    repository.branch().layout({})
    repository.edit("> LIMIT", ">= LIMIT")
    assert repository.critical_lines() == {"return age >= LIMIT"}


def test_a_possible_door_that_does_not_parse_cannot_be_checked(repository):
    repository.write({"app/net.py": "import requests\n(\n"})
    assert "app/net.py:2: cannot be parsed" in repository.mutagate("layout", code=3).stdout
