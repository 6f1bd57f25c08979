"""One accepted equivalent, as its committed file holds it."""

import json
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

from mutagate.errors import UsageError
from mutagate.results.anchors import Anchor

VERSION = 1


@dataclass(frozen=True)
class Acceptance:
    id: str
    path: str
    scope: str
    code: str  # these two are for the reviewer; nothing is matched on them
    mutated: str
    reason: str
    anchor: Anchor

    @property
    def file_name(self) -> str:
        return f"{self.id}.json"

    @property
    def place(self) -> str:
        return f"{self.path}::{self.scope}" if self.scope else self.path

    def dump(self) -> bytes:
        document = {"version": VERSION, **asdict(self), "anchor": str(self.anchor)}
        text = json.dumps(document, indent=2, ensure_ascii=False)
        return f"{text}\n".encode(errors="backslashreplace")

    @classmethod
    def parse(cls, text: str, origin: str) -> Self:
        remedy = "Mend it, or delete it and run `mutagate accept` again."
        try:
            document = json.loads(text)
        except ValueError as error:
            raise UsageError(f"{origin} is not valid JSON: {error}.\n{remedy}") from None
        version = document.get("version") if isinstance(document, dict) else None
        if version != VERSION:
            newer = isinstance(version, int) and version > VERSION
            fact = f"{origin} is not an acceptance in format version {VERSION}."
            raise UsageError(f"{fact}\n{'Upgrade mutagate.' if newer else remedy}")
        values: dict[str, Any] = {field.name: document.get(field.name) for field in fields(cls)}
        for key, value in values.items():
            if not isinstance(value, str) or not (value.strip() or key in _MAY_BE_EMPTY):
                raise UsageError(f"{origin} has no text under {key!r}.\n{remedy}")
        try:
            values["anchor"] = Anchor.parse(values["anchor"])
        except ValueError:
            raise UsageError(f"{origin} has a damaged anchor.\n{remedy}") from None
        return cls(**values)


_MAY_BE_EMPTY = ("scope", "code", "mutated")
