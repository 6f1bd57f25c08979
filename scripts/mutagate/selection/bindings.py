"""The names that a file defines, and those that it uses without defining them."""

import builtins
import symtable
from dataclasses import dataclass
from typing import Self

from mutagate.mutants.syntax import reading


@dataclass(frozen=True)
class Bindings:
    bound: frozenset[str]  # at module level
    imported: frozenset[str]
    undefined: frozenset[str]

    @classmethod
    def of(cls, path: str, text: str) -> Self:
        with reading(path):
            module = symtable.symtable(text, path, "exec")
        bound = {each.get_name() for each in module.get_symbols() if each.is_local()}
        imported, used, tables = set(), set(), [module]
        for table in tables:
            tables += table.get_children()
            imported |= {s.get_name() for s in table.get_symbols() if s.is_imported()}
            used |= {s.get_name() for s in table.get_symbols() if s.is_global()}
        undefined = {name for name in used - bound - vars(builtins).keys() if name[:2] != "__"}
        return cls(frozenset(bound), frozenset(imported), frozenset(undefined))
