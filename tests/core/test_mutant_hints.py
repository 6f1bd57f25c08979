from mutagate.mutants.hints import hint
from mutagate.mutants.model import Mutant
from support.mutation import generated, source


def foreign(text, start, end, replacement):
    return hint(Mutant("1", source(text), start, end, replacement, "theirs"))


def test_a_hint_names_the_operands_of_its_own_link():
    found = generated("def f(n):\n return 0 < n <= 10", "boundary").mutants
    assert [hint(each) for each in found] == [
        "no test has 0 equal to `n`",
        "no test has `n` equal to 10",
    ]


def test_a_foreign_mutant_gets_our_hint_where_the_edit_is_the_same():
    assert foreign("n < 10", 2, 3, "<=") == "no test has `n` equal to 10"


def test_any_other_edit_is_quoted():
    assert foreign("a = bc", 5, 6, "d") == "no test tells `c` from `d`"
    assert foreign("a = bc", 5, 6, "") == "no test notices when `c` is removed"
    assert foreign("a = (", 5, 5, "d") == "no test notices when `d` is added"
    assert foreign("a = b", 1, 2, "") == "no test notices this edit"
    assert foreign("a", 0, 1, "b\n" * 99).endswith(" b b...`")
