import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mutagate.results.report import Kind
from mutagate.selection.gate_plan import GatePlan
from mutagate.settings import Project, Settings


def test_the_sample_says_how_many_there_were_and_why_each_is_in(repository):
    repository.branch().edit("> LIMIT", ">= LIMIT")
    repository.edit("size + 1", "size + 2")
    output = repository.mutagate("sample", "--max", "4").stdout
    assert "door app/store.py::delete: deletes the owner's data" in output
    assert output.count("critical; a changed line") == 3
    assert output.count("drawn by rank in its file; a changed line") == 1
    assert output.endswith("The gate would judge 4 of 7 mutants; 3 critical.\n")


def test_all_doors_adds_the_unchanged_mutants_of_doors_only(repository):
    lines = repository.branch().critical_lines("--all-doors", "--max", "all")
    assert {"LIMIT = 10", "return age > LIMIT", "os.remove(path)"} <= lines
    assert "return size + 1" not in lines


def test_only_changed_files_are_parsed(repository):
    repository.write({"app/broken.py": "def (:\n"})
    repository.branch().edit("n * 2", "n * 3", "app/text.py")
    assert {mutant["path"] for mutant in repository.sample()} == {"app/text.py"}


@pytest.mark.parametrize("arguments", [("sample", "--max", "-1"), ("gate", "--budget", "nan")])
def test_a_bad_number_is_bad_usage(repository, arguments):
    assert f"{arguments[-1]!r} is n" in repository.mutagate(*arguments, code=2).stderr


@pytest.mark.parametrize("setting", ["source", "exclude"])
def test_a_misspelt_path_is_not_taken_for_nothing_to_mutate(repository, setting):
    repository.branch().settings(f'{setting} = ["apps"]')
    assert f"tool.mutagate.{setting}" in repository.mutagate("sample", code=2).stderr


def test_bad_input_goes_before_a_missing_merge_base(repository):
    repository.write({"docs/design/layout.json": "{"})
    assert "not valid JSON" in repository.mutagate("sample", code=2).stderr


def test_an_unknown_key_goes_before_a_missing_merge_base(repository):
    assert "no journal" in repository.mutagate("gate", "--resume", "abc", code=2).stderr


FUNCTIONS = [f"def f{n}(a):\n    b = a + {n}\n    return b > {n} or 'x' in a\n" for n in range(5)]


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=15,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    edited=st.sets(st.integers(0, 4), min_size=1),
    reformatted=st.sets(st.integers(0, 4)),
    shifts=st.lists(st.integers(0, 3), min_size=5, max_size=5),
    line_end=st.sampled_from(["\n", "\r\n"]),
    most=st.integers(1, 12),
)
def test_shifts_reformatting_and_test_only_commits_keep_the_sample(
    repository, edited, reformatted, shifts, line_end, most
):
    def sampled():
        plan = GatePlan(Project(repository.root, Settings()), "main")
        return [(e.mutant.id, e.door) for e in plan.report(Kind.SAMPLE, most, False).entries]

    if not (repository.root / "app/many.py").exists():
        repository.write({"app/many.py": "".join(FUNCTIONS)})
        repository.layout({"app.many::f0": "deletes"})
        repository.branch()
    functions = [f.replace(">", ">=") if n in edited else f for n, f in enumerate(FUNCTIONS)]
    repository.write({"app/many.py": "".join(functions)})
    before = sampled()

    for n in reformatted:
        functions[n] = functions[n].replace("'x' in a", '("x"  in\n            a)  # why')
        if n not in edited:
            functions[n] = functions[n].replace("    ", "\t").replace(" = a + ", "=(a)+")
    text = "".join(
        "\n# note\n" * shift + each for shift, each in zip(shifts, functions, strict=True)
    )
    repository.write({"app/many.py": text.replace("\n", line_end).encode()})
    repository.commit({"tests/test_more.py": f"def test_more():\n    assert {most} > 0\n"})
    assert before
    assert sampled() == before


def test_a_moved_function_is_no_change(repository):
    repository.write({"app/many.py": "\n".join(FUNCTIONS)})
    repository.branch().write({"app/many.py": "\n".join(reversed(FUNCTIONS))})
    repository.move("app/text.py", "app/words.py")
    assert "nothing to mutate" in repository.mutagate("sample").stdout
