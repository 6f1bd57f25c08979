import hashlib
from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from mutagate.mutants.generate import Identity
from support.mutation import generated, ids

TEXT = """
LIMIT = 10
TABLE = {
    "a": 1,
    "b": 1,
    "c": 1,
    "d": 1,
    "e": 1,
}
class Store:
    size = 1
    @property
    def full(self):
        return self.count >= 1
    def other(self): return (1 +
        size)
    @full.setter
    def full(self, value):
        self.count = 1
def f():
    def g(): return 1
LAST = 1
"""


def test_an_id_is_the_start_of_the_hash_of_its_five_parts():
    identity = Identity("a.py", "C.f", "key", "é", 2, statement="s")
    assert identity.id == hashlib.sha256("a.py\0C.f\0key\0é\x002".encode()).hexdigest()[:16]
    assert replace(identity, statement="t").id == identity.id
    assert replace(identity, path="b\udcff.py").id != identity.id


def test_an_identity_knows_its_ordinal_and_its_statement():
    found = generated("def f():\n if a < b:\n  g(a<b)", "boundary")
    twin = Identity("m.py", "f", "link 0: < to <=", "(a < b)", 0, "if (a < b) :")
    second = replace(twin, ordinal=1, statement="g ( (a < b) )")
    assert found.identities == {twin.id: twin, second.id: second}
    assert [mutant.id for mutant in found.mutants] == [twin.id, second.id]


def test_formatting_does_not_change_an_id():
    pairs = [
        ("x = a+b*c", "\n# note\nx = ( a +  # why\n  (b * c) )"),
        ("f(a, k='b\\n')", 'f(\n (a),\n k=u"""b\n""",\n)'),
        ("x = 'ab' 'c{'", 'x = f"abc{{"'),
        ("x = f'\"{a!r:>{b}}\\t'", 'x = f"\\"{ a !r:>{b}}\t"'),
        ("x = r'\\d', rf'\\d{a}'", "x = ('\\\\d', f'\\\\d{a}')"),
        ("f(0XFF, 1E3, 1_0, a[1, 2])", "f(255, 1000.0, 10, a[(1, 2)])"),
        ("f(a for a in b)", "f((a for a in b))"),
        ("if a: f(); g()", "if (a):\r\n\tf()\r\n\tg()\r\n"),
    ]
    for one, other in pairs:
        assert ids(one) == ids(other) != [], one


def test_a_change_of_meaning_changes_the_id():
    texts = ["(a + b) * c", "a + b * c", "'a'", "b'a'", "a", "f'{a}'", "'{a}'", "(a,)", "[a]"]
    texts += ["1", "1.0", "'a', 'b'", "'a\" , \"b'", "a[b:]", "a[:b]", "a[b]", "0x" + "f" * 5000]
    assert len({ids(f"f({text})", "remove-call")[0] for text in texts}) == len(texts)


def test_a_twin_that_is_left_out_does_not_shift_an_ordinal():
    first, second = ids("f(1)\ng(1)", "number-zero")
    assert first != second
    assert ids("f(1)  # pragma: no mutate\ng(1)", "number-zero") == [second]
    assert ids("f(1)\ng(1)", "number-zero", skip_calls=("f",)) == [second]
    assert ids("log.info(1)\nf(1)\ng(1)", "number-zero") == [first, second]


def test_the_choice_of_operators_does_not_change_an_id():
    assert set(ids(TEXT, "number-zero")) < set(ids(TEXT)) < set(ids(TEXT, "all"))


@settings(derandomize=True, database=None, deadline=None, max_examples=25)
@given(st.sets(st.integers(1, 22), max_size=3))
def test_some_lines_give_the_same_mutants_as_the_whole_file_has_there(lines):
    whole, part = generated(TEXT), generated(TEXT, lines=lines)
    expected = [each for each in whole.mutants if not lines.isdisjoint(whole.node_lines[each.id])]
    assert part.mutants == expected
    assert part.identities.items() <= whole.identities.items()


def test_a_twin_in_another_definition_of_the_same_name_counts():
    assert ids(TEXT, "number-zero", lines={18}) == [ids(TEXT, "number-zero")[-3]]


def test_a_mutant_belongs_to_every_line_of_its_node():
    found = generated(TEXT, lines={15})
    assert [mutant.operator for mutant in found.mutants] == ["return-none", "arithmetic"]
    assert {found.node_lines[mutant.id] for mutant in found.mutants} == {range(14, 16)}


def test_an_identity_has_no_dictionary_since_a_sweep_holds_so_many():
    assert not hasattr(Identity("a.py", "", "key", "a", 0, ""), "__dict__")
