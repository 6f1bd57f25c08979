"""What nox sessions need, in this project's noxfile and in those that `init` writes.

nox runs where mutagate is not installed, so `init` copies these functions as text. That is also
why they import for themselves: they may land at the end of someone else's file.
"""

import nox


def install_once(session: nox.Session, *installs: list[str]) -> None:
    """Install, unless this environment was made from the same inputs."""
    import hashlib
    from pathlib import Path

    digest = hashlib.sha256(repr(installs).encode())
    declared = ("pyproject.toml", "setup.*", "*requirements*.txt", "*/*requirements*.txt")
    for pattern in (*declared, "requirements/*"):
        for file in sorted(filter(Path.is_file, Path().glob(pattern))):
            digest.update(file.read_bytes())
    stamp = Path(session.bin).parent / "installed-from"
    if not stamp.exists() or stamp.read_text() != digest.hexdigest():
        stamp.unlink(missing_ok=True)
        for arguments in installs:
            session.install(*arguments)
        # With --no-install, nox skips the installs and this alike.
        write = "import sys, pathlib; pathlib.Path(sys.argv[1]).write_text(sys.argv[2])"
        session.run_install("python", "-c", write, str(stamp), digest.hexdigest(), log=False)


def run_to_the_end(session: nox.Session, program: str, *arguments: str) -> None:
    """Run with time to clean up after a signal, and keep the exit code.

    session.run kills its child just after SIGINT, and passes no other signal on.
    """
    import os
    import signal
    import subprocess

    path = os.pathsep.join([*(session.bin_paths or []), os.environ.get("PATH", "")])
    env = {**os.environ, **session.env, "PATH": path}
    command = [nox.command.which(program, path.split(os.pathsep)), *arguments]
    session.log(" ".join([program, *arguments]))
    child = subprocess.Popen(command, env={k: v for k, v in env.items() if v is not None})
    names = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT") if os.name == "posix" else ()
    numbers = [getattr(signal, name) for name in names]
    before = [signal.signal(n, lambda n, _: child.send_signal(n)) for n in numbers]
    code = child.wait()
    for number, handler in zip(numbers, before):  # noqa: B905
        signal.signal(number, handler)
    if code:
        code = code if code > 0 else 128 - code
        outcomes = {1: "red", 2: "bad usage or settings", 3: "could not measure"}
        outcome = "interrupted" if code > 128 else outcomes.get(code, "failed")
        session.warn(f"{session.name}: {outcome} (exit {code})")
        raise SystemExit(code)
