"""The nox sessions, appended to a noxfile or alone in a new one."""

import ast
import json
import re
import symtable
from collections.abc import Iterator, Sequence
from importlib import resources

from mutagate.adoption.dependencies import Dependencies
from mutagate.adoption.names import JOBS, MARKER, free_name, free_names, their_part
from mutagate.adoption.origin import Origin
from mutagate.errors import UsageError
from mutagate.rewriting import paragraph_break

_OWN_ENVIRONMENT = """
def run_mutagate(session: nox.Session, *arguments: str) -> None:
    install_once(
        session,
{installs}
    )
    run_to_the_end(session, "mutagate", *arguments, *session.posargs)
"""

_ACTIVE_ENVIRONMENT = """
def run_mutagate(session: nox.Session, *arguments: str) -> None:
    import shutil
    import sysconfig

    beside_nox = shutil.which("mutagate", path=sysconfig.get_path("scripts"))
    if not (program := shutil.which("mutagate") or beside_nox):
        source = {origin}
        session.error(f"Activate the project's environment, and there: pip install {{source}}")
    run_to_the_end(session, program, *arguments, *session.posargs)
"""

_SESSION = '''
@nox.session({options})
def {name}(session: nox.Session) -> None:
    """{summary}."""
    run_mutagate(session, {command})
'''


def session_names(text: str) -> dict[str, str]:
    return free_names(_taken(their_part(text)))


def with_sessions(text: str, dependencies: Dependencies, origin: Origin) -> str:
    if MARKER in text:
        return text
    taken = _taken(text)
    parts = [*_sessions(text, dependencies), *_helpers(dependencies, origin)]
    ours = "\n\n\n".join(part.strip() for part in parts) + "\n"
    for helper in ("run_mutagate", "install_once", "run_to_the_end"):
        ours = ours.replace(f"{helper}(", f"{free_name(helper, taken)}(")
    if not text.strip():
        return f"{MARKER} `nox -l` lists the sessions.\n\nimport nox\n\n\n{ours}"
    has_nox = re.search(r"^import nox\b(?! as)", text, re.MULTILINE)
    imports = "" if has_nox else "import nox  # noqa: E402\n\n\n"
    return f"{paragraph_break(text, 2)}{MARKER}\n{imports}{ours}"


def _sessions(text: str, dependencies: Dependencies) -> Iterator[str]:
    names = session_names(text)
    own = 'venv_backend="uv|virtualenv", reuse_venv=True'
    environment = own if dependencies.declared_in else 'venv_backend="none"'
    for job in JOBS:
        # Bare nox goes on doing what it did. In a new noxfile it holds the floor.
        is_default = job.name == "coverage_gate" and not text.strip()
        yield _SESSION.format(
            options=environment + ("" if is_default else ", default=False"),
            name=names[job.name],
            summary=job.summary,
            command=_spelled(job.command),
        )


def _helpers(dependencies: Dependencies, origin: Origin) -> list[str]:
    source = (resources.files("mutagate.adoption") / "nox_helpers.py").read_text("utf-8")
    _, install_once, run_to_the_end = source.split("\n\n\n")
    if not dependencies.declared_in:
        return [_ACTIVE_ENVIRONMENT.format(origin=_spelled([origin.for_shell])), run_to_the_end]
    installs = (
        f"        [{_spelled(each)}]," for each in (*dependencies.installs, origin.arguments)
    )
    return [_OWN_ENVIRONMENT.format(installs="\n".join(installs)), install_once, run_to_the_end]


def _spelled(words: Sequence[str]) -> str:
    return ", ".join(json.dumps(word, ensure_ascii=False) for word in words)


def _taken(text: str) -> set[str]:
    """The names that the file binds at its top level, and those that it gives to sessions."""
    try:
        module, scope = ast.parse(text), symtable.symtable(text, "noxfile.py", "exec")
    except (SyntaxError, ValueError) as error:
        raise UsageError(f"noxfile.py does not parse: {error}.\nNothing was written.") from None
    names = set(scope.get_identifiers())
    for node in ast.walk(module):
        match node:
            case ast.keyword(arg="name", value=ast.Constant(value=str(name))):
                names.add(name.replace("-", "_"))  # nox takes the two for the same
    return names
