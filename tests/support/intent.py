"""Checks a mutant against its operator's meaning, by Python's own tree and none of our code."""

import ast
import warnings

NEGATED = {"Eq NotEq", "GtE Lt", "Gt LtE", "Is IsNot", "In NotIn"}
SWAPS = {
    "negate-comparison": NEGATED,
    "boundary": {"Lt LtE", "Gt GtE"},
    "arithmetic": {"Add Sub", "Div Mult", "Div FloorDiv", "FloorDiv Mod", "Mult Pow"}
    | {"MatMult Mult"},
    "bitwise": {"BitAnd BitOr", "LShift RShift", "BitOr BitXor"},
    "and-or": {"And Or"},
    "break-continue": {"Break Continue"},
    "unary": {"UAdd USub"},
}
SWAPS["augmented"] = SWAPS["arithmetic"] | SWAPS["bitwise"]


def tree(text):
    with warnings.catch_warnings(action="ignore"):
        compile(text, "mutant", "exec")
        return _plain(ast.parse(text))


def _plain(node):
    """Nested tuples, with `a and b and c` as two operations, and a string as its parts."""
    if isinstance(node, list):
        return ("list", *map(_plain, node))
    if not isinstance(node, ast.AST):
        return node
    if isinstance(node, ast.BoolOp):
        whole, *rest = map(_plain, node.values)
        for value in rest:
            whole = ("BoolOp", whole, _plain(node.op), value)
        return whole
    if isinstance(node, ast.Constant):
        return ("Constant", type(node.value).__name__, node.value)
    # A field of a t-string repeats its source in `str`.
    fields = (getattr(node, name) for name in node._fields if name != "str")
    return (type(node).__name__, *map(_plain, fields))


def _differences(old, new):
    """The pairs of subtrees on the way down to the smallest that holds every difference."""
    while True:
        yield old, new
        if not (type(old) is type(new) is tuple and (old[0], len(old)) == (new[0], len(new))):
            return
        differing = [pair for pair in zip(old, new, strict=True) if pair[0] != pair[1]]
        if len(differing) != 1:
            return
        old, new = differing[0]


def means_what_it_says(operator, before, after):
    pairs = _differences(before, after)
    nodes = (pair for pair in pairs if type(pair[0]) is tuple)
    return before != after and any(_is(operator, old, new) for old, new in nodes)


def _is(operator, old, new):
    none = ("Constant", "NoneType", None)
    if new is None:
        return operator == "slice-bound"
    if " ".join(sorted([old[0], new[0]])) in SWAPS.get(operator, ()):
        return True
    same_type = old[0] == "Constant" and old[:2] == new[:2]
    match operator:
        case "unary" | "drop-not":
            is_not = old[0] == "UnaryOp" and old[1] == ("Not",)
            return old[0] == "UnaryOp" and old[2] == new and is_not == (operator == "drop-not")
        case "negate-condition":
            return new == ("UnaryOp", ("Not",), old)
        case "boolean":
            return (same_type and new[2] is not old[2]) or old[0] == new[0] == "MatchSingleton"
        case "number-plus-one":
            return same_type and new[2] == old[2] + (1j if old[1] == "complex" else 1)
        case "number-zero":
            return same_type and new[2] == 0
        case "return-none" | "assign-none":
            return new == none
        case "remove-call" | "remove-raise":
            return (old[0], new) == ("Expr" if operator == "remove-call" else "Raise", ("Pass",))
        case "string" | "other-string":
            return _parts(old) is not None and _parts(new) == [*"XX", *_parts(old), *"XX"]
        case "swap-call":
            return old[0] == new[0] and old[0] in ("Name", "Attribute")
        case "exception-class":
            return new[:2] in (("Tuple", ("list",)), ("Name", "Exception"))
        case "drop-argument" | "drop-keyword" | "drop-decorator":
            return old[0] == "list" and any(old[:i] + old[i + 1 :] == new for i in range(len(old)))
    return False


def _parts(node):
    if node[0] in ("JoinedStr", "TemplateStr"):
        return [each for part in node[1][1:] for each in _parts(part) or [part] * (part[-1] != "")]
    if node[:2] == ("Constant", "bytes"):
        return list(node[2].decode("latin-1"))
    return list(node[2]) if node[:2] == ("Constant", "str") else None


def wrong_mutants(file, mutants):
    """Only the outermost function or statement around each is parsed, to keep this quick."""
    units, pending = {}, list(ast.parse(file.text).body)
    while pending:
        node = pending.pop()
        first = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
        units |= dict.fromkeys(range(first, node.end_lineno + 1), (first, node.end_lineno))
        if isinstance(node, ast.ClassDef):
            pending += [each for each in node.body if isinstance(each, ast.FunctionDef)]
    trees, starts = {}, [*file.line_starts, len(file.text)]
    for mutant in mutants:
        first, last = unit = units[mutant.line]
        start, end = starts[first - 1], starts[last]
        header = "class C:\n" if file.text[start] in " \t" else ""
        if unit not in trees:
            trees[unit] = tree(header + file.text[start:end])
        text = file.text[start : mutant.start] + mutant.replacement + file.text[mutant.end : end]
        try:
            if not means_what_it_says(mutant.operator, trees[unit], tree(header + text)):
                yield mutant
        except SyntaxError:
            yield mutant
