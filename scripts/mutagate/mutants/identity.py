"""What makes a mutant the same one tomorrow. Users commit ids, so this must never change."""

import hashlib
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Identity:
    path: str
    scope: str
    key: str  # a frozen description of the edit
    node: str  # canonical text
    ordinal: int  # from 0, among the twins: mutants that share the four above
    # No part of the id. They tell when an id has passed from one twin to another.
    statement: str  # canonical text of the enclosing statement; the header of a compound one

    @property
    def id(self) -> str:
        parts = "\0".join((self.path, self.scope, self.key, self.node, str(self.ordinal)))
        return hashlib.sha256(parts.encode(errors="surrogatepass")).hexdigest()[:16]
