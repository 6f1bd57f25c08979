"""Sets options in TOML and INI text that people wrote, keeping their comments."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from mutagate.errors import UsageError
from mutagate.rewriting import paragraph_break

Value = bool | float | list[str]
# The values to set, by section and name.
Options = Mapping[str, Mapping[str, Value]]


def with_coverage_options(name: str, text: str, options: Options) -> str:
    """`name` is that of a file which coverage.py reads."""
    for section, values in options.items():
        if name.endswith(".toml"):
            own_file = name != "pyproject.toml" and "coverage" not in _parsed(text).get("tool", {})
            text = with_table(
                text, [section] if own_file else ["tool", "coverage", section], values
            )
        else:
            for option, value in values.items():
                text = _with_ini_option(text, _ini_section(name, text, section), option, value)
    return text


def with_table(text: str, path: Sequence[str], values: Mapping[str, Value]) -> str:
    plain = {key: _plain(value) for key, value in values.items()}
    document = table = _parsed(text)
    for depth, key in enumerate(path):
        if key not in table:
            appended = f"{paragraph_break(text)}[{'.'.join(path)}]\n{tomlkit.dumps(plain)}"
            if _is_toml(appended):
                return appended
            # An inline table cannot be continued under a header.
            for outer in reversed(path[depth + 1 :]):
                plain = {outer: plain}  # type: ignore[dict-item]
            plain = {key: plain}  # type: ignore[dict-item]
            break
        table = table[key]
    table.update(plain)
    return tomlkit.dumps(document)


def _parsed(text: str) -> Any:
    try:
        return tomlkit.parse(text)
    except TOMLKitError as error:
        raise UsageError(f"the settings cannot be edited: {error}. Nothing was written.") from None


def _is_toml(text: str) -> bool:
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return False
    return True


def _plain(value: Value) -> Value:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _ini_section(name: str, text: str, section: str) -> str:
    prefixed = f"coverage:{section}"
    if name in ("setup.cfg", "tox.ini") or _header(prefixed, text):
        return prefixed
    return section


def _header(section: str, text: str) -> re.Match[str] | None:
    return re.search(rf"^([ \t]*)\[{section}\].*\n?", text, re.MULTILINE)


def _with_ini_option(text: str, section: str, option: str, value: Value) -> str:
    spelled = ", ".join(value) if isinstance(value, list) else str(_plain(value))
    spelled = spelled.lower() if isinstance(value, bool) else spelled
    header = _header(section, text)
    if not header:
        return f"{paragraph_break(text)}[{section}]\n{option} = {spelled}\n"
    head, rest = paragraph_break(text[: header.end()], 0), text[header.end() :]
    # A line that is indented further than the options continues a value.
    first = re.search(r"^([ \t]*)[^\s#;]", rest, re.MULTILINE)
    indent = first[1] if first else ""
    body = re.split(rf"^(?:{indent})?\[", rest, flags=re.MULTILINE)[0]
    if old := re.search(rf"^{indent}{option}\s*[=:]\s*(.*)", body, re.MULTILINE | re.IGNORECASE):
        return head + rest[: old.start(1)] + spelled + rest[old.end() :]
    return f"{head}{indent}{option} = {spelled}\n{rest}"
