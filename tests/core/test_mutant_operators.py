import pytest

from mutagate.errors import UsageError
from mutagate.mutants.generate import Rules
from mutagate.mutants.rules import OPERATORS
from mutagate.settings import Settings
from support.mutation import generated, originals, results

EXAMPLES = [
    ("negate-comparison", "a < b == c", ["a >= b == c", "a < b != c"]),
    ("negate-comparison", "a is  not b in c", ["a is b in c", "a is  not b not in c"]),
    ("boundary", "a <= b > c != d", ["a < b > c != d", "a <= b >= c != d"]),
    ("arithmetic", "a + b * c", ["a - b * c", "a + b / c"]),
    ("arithmetic", "a // b % c", ["a / b % c", "a // b // c"]),
    ("arithmetic", "a / b ** c", ["a * b ** c", "a / (b * c)"]),
    ("arithmetic", "-a ** b", ["-(a * b)"]),
    ("arithmetic", "a ** b ** c", ["a * b ** c", "a ** (b * c)"]),
    ("arithmetic", "(a ** -b) @ c", ["(a * -b) @ c", "(a ** -b) * c"]),
    ("bitwise", "a | b & c", ["a & (b & c)", "a | (b | c)"]),
    ("bitwise", "a & b ^ c << d", ["(a | b) ^ c << d", "a & b | c << d", "a & b ^ c >> d"]),
    ("augmented", "a += b; a >>= b", ["a -= b; a >>= b", "a += b; a <<= b"]),
    ("unary", "x = -a, +b, ~c", ["x = a, +b, ~c", "x = -a, -b, ~c", "x = -a, +b, c"]),
    ("unary", "assert-a", ["assert a"]),
    ("and-or", "a and b or c", ["a or b or c", "a and b and c"]),
    ("and-or", "a or b and c", ["a and (b and c)", "a or (b or c)"]),
    ("and-or", "a and b and c", ["(a or b) and c", "a and b or c"]),
    ("and-or", "(a or b) or not c", ["(a and b) or not c", "(a or b) and not c"]),
    ("drop-not", "x = not(a)", ["x = (a)"]),
    ("drop-not", "x = f'{not {a}}'", ["x = f'{ {a}}'"]),
    ("boolean", "f(True, False)", ["f(False, False)", "f(True, True)"]),
    ("number-plus-one", "x = 0XF.real", ["x = 0x10.real"]),
    ("number-plus-one", "x = 1_000", ["x = 1001"]),
    ("number-plus-one", "x = 0b1, 0o7", ["x = 0b10, 0o7", "x = 0b1, 0o10"]),
    ("number-plus-one", "x = .5, 2J, 1e999", ["x = 1.5, 2J, 1e999", "x = .5, 3j, 1e999"]),
    ("number-zero", "x = 00, 0., 0j, 1e3", ["x = 00, 0., 0j, 0.0"]),
    ("number-zero", "x = 1or a", ["x = 0 or a"]),
    ("break-continue", "for a in b: break", ["for a in b: continue"]),
    ("break-continue", "while a: continue", ["while a: break"]),
    ("return-none", "def f(): return(a)", ["def f(): return None"]),
    ("return-none", "def f(): return a,", ["def f(): return None"]),
    ("return-none", "def f(): return None", []),
    ("return-none", "f = lambda: a", ["f = lambda: None"]),
    ("remove-call", "f(); a.b", ["pass; a.b"]),
    ("remove-call", "async def f(): await g()", ["async def f(): pass"]),
    ("remove-raise", "raise A from b", ["pass"]),
    ("string", "x = a == rb'b'", ["x = a == rb'XXbXX'"]),
    ("string", 'x = "" """a"""', ['x = "XX" """aXX"""']),
    ("string", "x = f'{a}'", ["x = f'XX{a}XX'"]),
    ("string", "out.append('a'); print('b')", ["out.append('XXaXX'); print('b')"]),
    ("string", "print(a['b'])", ["print(a['XXbXX'])"]),
    ("string", "x = f(help='a', mode='b')", ["x = f(help='a', mode='XXbXX')"]),
    ("swap-call", "min(a.lower())", ["max(a.lower())", "min(a.upper())"]),
    ("swap-call", "all(a.all())", ["any(a.all())"]),
    ("negate-condition", "if(a): pass", ["if not (a): pass"]),
    ("negate-condition", "while a := b: pass", ["while not (a := b): pass"]),
    ("negate-condition", "[a for a in b if a or c]", ["[a for a in b if not (a or c)]"]),
    ("negate-condition", "a if b else c", ["a if not b else c"]),
    ("drop-argument", "f(a, *b, c=d)", ["f(*b, c=d)", "f(a, c=d)"]),
    ("drop-keyword", "f(a, b=c, **d,)", ["f(a, **d,)", "f(a, b=c, )"]),
    (
        "drop-decorator",
        "@a # x\n# y\n@b\nclass C: c",
        ["@b\nclass C: c", "@a # x\n# y\nclass C: c"],
    ),
    ("assign-none", "a = b; c = None; d: e", ["a = None; c = None; d: e"]),
    ("slice-bound", "a[b:None:c]", ["a[:None:c]", "a[b:None:]"]),
    ("exception-class", "raise a.B(c)", ["raise Exception(c)"]),
    ("exception-class", "raise error", []),
    ("exception-class", "try: a\nexcept B as c: d", ["try: a\nexcept () as c: d"]),
    ("other-string", "@f('a')\nclass C: b = 'c'", ["@f('XXaXX')\nclass C: b = 'c'"]),
]


def test_each_operator_makes_exactly_these_edits():
    assert [(name, text, results(text, name)) for name, text, _ in EXAMPLES] == EXAMPLES
    assert {name for name, _, _ in EXAMPLES} == set(OPERATORS)


def test_code_is_mutated_wherever_it_runs_and_knows_its_scope():
    text = """
        a = 1
        class B(f(2)):
            c = [3 for _ in d]
            @g(4)
            async def h(i=5, *, j=6):
                def k(): return lambda: 7
                match a:
                    case [8, *_] | {9: _} if 10 > a: pass
    """
    scopes = [mutant.scope for mutant in generated(text, "number-zero").mutants]
    assert scopes == ["", "B", "B", "B.h", "B.h", "B.h", "B.h.k", "B.h", "B.h", "B.h"]


def test_an_edit_spans_only_its_token():
    assert originals("x = (a\n  <\n  b)", "boundary") == ["<"]


def test_an_edit_that_would_not_compile_is_left_out():
    keys = generated("match a:\n case {1: b, 2: c}: pass", "number-plus-one")
    assert [mutant.replacement for mutant in keys.mutants] == ["3"]
    binding = "def f():\n g(a := b)\n def h():\n  nonlocal a\n  g(c := b)"
    assert originals(binding) == ["g(c := b)"]
    assert keys.left_out == generated(binding).left_out == {"would not compile": 1}


def rules(*operators):
    return Rules.of(Settings(operators=operators))


def test_operators_are_chosen_by_name_group_and_removal():
    assert rules("boundary", "assign-none").operators == ("boundary", "assign-none")
    assert rules("default", "noisy") == rules("all")
    assert set(rules("default").operators) - set(rules("-string").operators) == {"string"}
    assert not set(rules("noisy").operators) & set(rules("default").operators)


def test_a_wrong_choice_of_operators_is_refused():
    with pytest.raises(UsageError, match="Did you mean 'boundary'"):
        rules("bondary")
    with pytest.raises(UsageError, match="leaves no operator"):
        rules()
