"""mutagate beside other tools."""

from collections.abc import Iterator
from statistics import geometric_mean

from benchmarks import peers
from benchmarks.projects import Bench, Project
from mutagate.mutants.model import Mutant
from mutagate.results.outcome import Status
from mutagate.results.report import Entry, Kind, Report
from mutagate.results.schema import to_json

_PROJECTS = ("isodate", "cachetools", "semver", "marshmallow", "sqlparse")
_MOST_CHECKED = 20
_PLAIN_LIMIT = 30  # seconds; each of these suites takes under three


def on_their_mutants(bench: Bench) -> Iterator[list[str]]:
    yield ["Project", "Peer", "Mutants", "Peer", "mutagate", "Ratio", "Differ", "Ours wrong"]
    ratios = []
    named = {requirement.partition("=")[0]: requirement for requirement in peers.RACED}
    for name in bench.chosen(_PROJECTS):
        for peer in bench.chosen(named):
            project = bench.release(name)
            project.install(named[peer])
            theirs, judged = peers.RACED[named[peer]](project)
            judged = [each for each in judged if peers.compiles(each[0])]
            if sum(detected is None for _, detected in judged) >= len(judged) / 10:
                yield [name, peer, "", "no result", "", "", "", ""]
                continue
            project.reset()
            plan = project.root.parent / f"{peer}.json"
            plan.write_bytes(to_json(Report(Kind.LIST, tuple(Entry(m) for m, _ in judged))))
            ours, mutants = project.mutagate("run", "--mutants", plan, "--", "tests")
            detected = {each["id"]: Status(each["status"]).detected for each in mutants}
            differing = [mutant for mutant, verdict in judged if verdict != detected[mutant.id]]
            checked = sorted(differing, key=lambda each: each.id[::-1])[:_MOST_CHECKED]
            wrong = sum(_passes(project, mutant) == detected[mutant.id] for mutant in checked)
            ratios.append(theirs.seconds / ours.seconds)
            times = (f"{theirs.seconds:.1f} s", f"{ours.seconds:.1f} s", f"{ratios[-1]:.1f}x")
            counts = (str(len(differing)), f"{wrong} of {len(checked)}")
            yield [name, peer, str(len(judged)), *times, *counts]
    if ratios:
        yield ["geometric mean", "", "", "", "", f"{geometric_mean(ratios):.1f}x", "", ""]


def on_their_own(bench: Bench) -> Iterator[list[str]]:
    yield ["Project", "Tool", "Mutants", "Time", "Mutants a second"]

    def row(tool: str, count: int, seconds: float) -> list[str]:
        return [name, tool, str(count), f"{seconds:.1f} s", f"{count / seconds:.1f}"]

    for name in [each for each in _PROJECTS if each in bench.only] or _PROJECTS[:1]:
        timed, mutants = bench.release(name).mutagate("run")
        yield row("mutagate", len(mutants), timed.seconds)
        for requirement, run in peers.RATED.items():
            project = bench.release(name)
            project.install(requirement)
            timed, count = run(project)
            yield row(requirement.replace("==", " "), count, timed.seconds)
            # As a pytest plugin, it would slow every later row.
            project.call(project.programs / "pip", "uninstall", "-qy", requirement)


def _passes(project: Project, mutant: Mutant) -> bool:
    project.reset()
    (project.root / mutant.path).write_text(mutant.file.edited([mutant]), mutant.file.encoding)
    timed = project.time("python", "-B", "-m", "pytest", "-xq", "tests", limit=_PLAIN_LIMIT)
    return not timed.code
