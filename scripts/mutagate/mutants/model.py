"""A source file, and a mutant as one text edit of it. Quick to import: no libcst here."""

import io
import re
import tokenize
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

LINE_END = re.compile(r"\r\n|\r|\n")


class Position(NamedTuple):
    """1-based, in characters."""

    line: int
    column: int


@dataclass(frozen=True)
class SourceFile:
    path: str  # relative to the project root, with /
    text: str  # decoded, without a byte-order mark, line ends kept
    encoding: str = "utf-8"  # utf-8-sig where the file has the mark

    @classmethod
    def decode(cls, path: str, content: bytes) -> Self:
        """Raises SyntaxError or UnicodeDecodeError where Python could not read it either."""
        encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
        return cls(path, content.decode(encoding), encoding)

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in LINE_END.finditer(self.text))]

    @property
    def every_line(self) -> range:
        return range(1, len(self.line_starts) + 1)

    def position(self, offset: int) -> Position:
        line = bisect_right(self.line_starts, offset)
        return Position(line, offset - self.line_starts[line - 1] + 1)

    def offset(self, position: Position) -> int:
        return self.line_starts[position.line - 1] + position.column - 1

    def edited(self, mutants: Iterable["Mutant"]) -> str:
        """The text with these edits, which must not overlap."""
        pieces, done = [], 0
        for mutant in sorted(mutants, key=lambda each: each.start):
            pieces += [self.text[done : mutant.start], mutant.replacement]
            done = mutant.end
        return "".join([*pieces, self.text[done:]])


@dataclass(frozen=True, slots=True)
class Mutant:
    id: str
    file: SourceFile
    start: int  # offsets in file.text, end exclusive
    end: int
    replacement: str
    operator: str
    description: str = ""  # for people; the id does not depend on it
    scope: str = ""  # the enclosing definition, as Class.method; empty at module level

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def original(self) -> str:
        return self.file.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.file.position(self.start).line

    @property
    def last_line(self) -> int:
        return self.file.position(max(self.start, self.end - 1)).line
