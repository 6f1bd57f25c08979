"""A second run of the unmutated suite, the way mutants will be run, to see what is safe."""

from mutagate.engine.baseline import BaselineRun
from mutagate.engine.ending import Ending
from mutagate.engine.lab import Lab
from mutagate.engine.worker import Worker
from mutagate.errors import MeasureError
from mutagate.runner.protocol import COLLECTED, FRESH, Extras

# These reach their servers from C, where no audit hook sees them.
_DRIVERS = {"psycopg", "psycopg2", "MySQLdb", "mariadb", "pyodbc", "oracledb", "grpc", "zmq"}


def rehearse_offline(lab: Lab, worker: Worker) -> Ending:
    """Most suites need no network. Proof of that lets the kernel refuse it to every mutant."""
    kernel = lab.conditions.capabilities.landlock
    extras = Extras(offline=kernel, leave_on_network=kernel, report_threads=True)
    return lab.run(worker, "rehearsal", COLLECTED, **extras)


def settle_conditions(lab: Lab, baseline: BaselineRun, rehearsal: Ending) -> None:
    conditions, trace = lab.conditions, baseline.trace
    lab.suite.threaded = lab.suite.numbers(rehearsal.threaded)
    agreed = rehearsal.passed and rehearsal.skipped == baseline.ending.skipped
    conditions.offline = agreed and conditions.capabilities.landlock
    doubtful = set(baseline.failed_once)
    if doubtful or not agreed:
        if not rehearsal.crashed and not rehearsal.timeout:
            conditions.suspect |= rehearsal.failed.keys() & lab.suite.index.keys()
        rehearsal = _rehearse_together(lab, doubtful)
        conditions.suspect -= conditions.flaky
    if rehearsal.passed:
        # The baseline was traced, which makes it several times slower.
        lab.whole_suite_seconds = rehearsal.seconds + trace["start_up"]
        lab.untraced = min(1.0, rehearsal.seconds / (lab.suite.total_seconds or 1))
        conditions.limits.allow_for(lab.whole_suite_seconds)
    for key in sorted(conditions.suspect):
        lab.note(f"{lab.suite.name(key)} failed once without any mutant, and then passed")
    shared = baseline.ending.used & rehearsal.used
    if held := sorted(thing for kind, thing in shared if kind == "exclusive"):
        lab.use_one_job(f"the tests of every worker would use {held[0]}")
        conditions.flaky -= doubtful if lab.crew.size < lab.crew.asked else set()
    kinds = {kind for kind, _ in shared}
    drivers = not conditions.offline and _DRIVERS & {*trace["imports"], *trace["late_imports"]}
    conditions.services = bool(drivers or "service" in kinds)
    conditions.may_collide = conditions.services or "program" in kinds
    used = baseline.ending.used | rehearsal.used
    conditions.hosts = sorted(thing for kind, thing in used if kind == "host")
    conditions.imports, conditions.late_imports = trace["imports"], trace["late_imports"]
    conditions.patterns = trace["patterns"]
    if not conditions.services and not held:
        conditions.fixtures = trace["fixtures"]


def _rehearse_together(lab: Lab, doubtful: set[str]) -> Ending:
    """Tell a stage that is unsafe to fork from colliding workers, and both from a flaky test."""

    def together() -> list[Ending]:
        return lab.crew.each(
            min(2, lab.crew.size), lambda number: _rehearse(lab, lab.crew.worker(number))
        )

    endings = together()
    failing = {key for ending in endings for key in ending.failed}
    while failing:
        alone = endings[0] = _rehearse(lab, lab.crew.worker(0))
        if not failing & alone.failed.keys():
            doubtful |= failing | alone.failed.keys()
            again = {key for ending in together() for key in ending.failed} if endings[1:] else ()
            if colliding := sorted(failing.intersection(again)):
                lab.use_one_job(
                    f"{lab.suite.name(colliding[0])} fails when two workers run at once"
                )
                lab.conditions.suspect.clear()
                return alone
            break
        if alone.stage == FRESH:
            # It passed in the baseline.
            if not (failing := alone.failed.keys() - lab.suite.index.keys()):
                doubtful |= alone.failed.keys()
                break
            raise MeasureError(
                f"the suite passed once, and now fails without any mutant.\n"
                f"{lab.crew.worker(0).output()}\nNothing was measured."
            )
        lab.conditions.distrust(alone.stage)
        lab.conditions.suspect -= failing
    lab.conditions.flaky |= doubtful & lab.suite.index.keys()
    return endings[0]


def _rehearse(lab: Lab, worker: Worker) -> Ending:
    return lab.run(worker, "rehearsal", COLLECTED, offline=False, stop_on=[])
