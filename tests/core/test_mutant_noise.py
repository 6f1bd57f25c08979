import pytest

from mutagate.mutants.generate import Unparsable
from support.mutation import generated, originals, results

NOISE = {
    "annotations": [
        "def f(a: A[1] | B) -> 'C': pass",
        "a: Annotated[int, 1]",
        "A: TypeAlias = int | None",
        "import typing as t\nA = t.Literal['a']\nT = t.TypeVar('T')\nb = t.cast('B', c)",
        "A = list['B']",
    ],
    "docstrings": ["def f():\n 'a'"],
    "TYPE_CHECKING blocks": [
        "if typing.TYPE_CHECKING: f(1)",
        "from typing import TYPE_CHECKING as T\nif not T: pass\nelse: f(1)",
        "TYPE_CHECKING = False\nif TYPE_CHECKING and a: f(1)",
    ],
    "overload stubs": ["@t.overload\ndef f(a=1): ..."],
    "__all__ and metadata": ["__all__ = ['a']\n__all__ += ['b']\n__all__.append('c')"],
    "__main__ guards": ["if __name__ == '__main__': pass"],
    "logging calls": [
        "self._log.info('a', b + 1)",
        "from logging import debug\ndebug(1)",
        "out = logging.getLogger('a')\nout.error(1)",
    ],
    "exception messages": [
        "assert a, 'b' + c",
        "e = ValueError('a %s' % (b + 1), {c: 'd'}, message=f'{b + 1}')",
        "def f():\n m = 'a'\n m += 'b'\n e = KeyError(m.format(c))",
        "class A(OSError): default_detail = 'b'",
        "default_error_messages = {a: 'b'}",
        "class A(OSError):\n def __init__(s): b = super().__init__('c')",
    ],
    "dead code": ["1"],
}


def test_noise_is_left_out_and_counted_by_reason():
    for reason, texts in NOISE.items():
        for text in texts:
            found = generated(text)
            assert (text, found.mutants, list(found.left_out)) == (text, [], [reason])


def test_code_beside_noise_is_still_mutated():
    expected = {
        "a: A[1] = 2": ["2"],
        "if TYPE_CHECKING: a = 1\nelse: a = 2": ["2"],
        "if __name__ == '__main__': a = 2": ["2"],
        "math.log(2); catalog.error(3)": ["2", "3"],
        "raise fail('a', 2, code='b')": ["2", "'b'"],
        "def f():\n m = 'a'\n g(m)\n raise E(m)": ["'a'"],
        "def f(dict): a = dict['b']": ["'b'"],
        "if False: a = 1\nelse: a = 2": ["2"],
        "a = True or 1; b = True and 2": ["2"],
        "for a in b:\n continue\n a = 1\nelse: a = 2": ["2"],
    }
    assert {text: originals(text, "number-zero", "string") for text in expected} == expected


def test_a_warning_can_be_removed_but_keeps_its_arguments():
    assert results("warnings.warn('a', stacklevel=2)") == ["pass"]


def test_edits_that_come_to_the_same_code_are_made_once():
    expected = {
        "x = 2 * 2": ["x = 3 * 2", "x = 0 * 2", "x = 2 / 2"],
        "x = 2 ** 2": ["x = 3 ** 2", "x = 0 ** 2", "x = 2 ** 3", "x = 2 ** 0"],
        "x = -0": ["x = -1"],
        "while 1: pass": ["while 0: pass"],
        "while True: pass": ["while False: pass"],
        "if not a in b: pass": ["if not a not in b: pass"],
        "if not a: pass": ["if a: pass"],
        "f(); f(); f(); g()": ["pass; f(); f(); g()", "f(); f(); f(); pass"],
    }
    assert {text: results(text) for text in expected} == expected
    assert generated("x = -0").left_out == {"same code": 1}


def test_a_chain_keeps_both_its_links_and_its_negation():
    assert len(results("if a is b is c: pass")) == 3


def test_constants_that_are_huge_or_fail_are_not_folded():
    for text in ("9 ** 9 ** 99", "1 << 99999999999", "'a' * 99999999999", "'%99999999999d' % 1"):
        assert len(results(f"x = {text}", "number-plus-one")) >= 1
    assert results("x = 1 / 0", "number-zero") == ["x = 0 / 0"]


def kept(text, **options):
    return "".join(originals(text, "number-zero", **options))


def test_a_pragma_covers_its_line_but_not_from_inside_a_string():
    text = "a = 1  # noqa  # pragma: no cover, no mutate\nb = 2, '# pragma: no mutate'"
    assert kept(text) == "2"
    assert kept(text, pragmas=False) == "12"
    assert generated(text, "number-zero").left_out == {"pragma: no mutate": 1}


def test_a_pragma_by_a_statements_outer_bracket_covers_all_of_it():
    assert kept("a = [  # pragma: no mutate\n 1,\n]\nb = 2") == "2"
    assert kept("a = [\n 1,\n]  # pragma: no mutate\nb = 2") == "2"
    assert kept("a = [1,  # pragma: no mutate\n 2,\n 3,  # pragma: no mutate\n 4]") == "24"


def test_a_pragma_covers_a_block_or_a_range_on_request():
    assert kept("def f(a=1):  # pragma: no mutate\n b = 2") == "2"
    assert kept("def f(a=1):  # pragma: no mutate block\n if a:\n  b = 2\nc = 3") == "3"
    assert kept("if a:\n b = 1\n # pragma: no mutate block\n b = 2\n b = 3\nc = 4") == "14"
    assert kept("a = 1\n# pragma: no mutate start\na = 2\n# pragma: no mutate end\na = 3") == "13"
    with pytest.raises(Unparsable, match=r"m\.py:2: .* has no `no mutate end`"):
        kept("a = 1\n# pragma: no mutate start\na = 2")


def test_calls_that_the_user_names_are_left_alone():
    text = "from stats import count as c\nc(1)\nself.metrics.add(f(2))\nprint(3)\nreprint(4)"
    found = generated(text, "remove-call", skip_calls=("stats.count", "metrics.*", "print"))
    assert [mutant.original for mutant in found.mutants] == ["reprint(4)"]
    assert kept(text, skip_calls=("metrics.*",)) == "134"
    assert found.left_out == {"skip_calls": 3}
