"""How trials are run. The preflight settles it, and a failed control may still tighten it."""

from dataclasses import dataclass, field

from mutagate.engine.monitor import Limits
from mutagate.runner.protocol import COLLECTED, FIXTURES, FRESH, Pattern
from mutagate.workspace.capabilities import Capabilities


@dataclass
class Conditions:
    capabilities: Capabilities
    pytest_args: tuple[str, ...]
    ceiling: int  # the last stage that is safe to fork from
    identities: bool  # each worker passes for one of xdist's
    # Rewriting only improves the message of a failed assert, and takes most of start-up.
    rewrite_asserts: bool
    trace_children: bool = True
    preload: bool = True
    imports: list[str] = field(default_factory=list)
    late_imports: list[str] = field(default_factory=list)
    patterns: list[Pattern] = field(default_factory=list)
    fixtures: list[tuple[str, str]] = field(default_factory=list)
    hosts: list[str] | None = None  # None until the baseline has shown which it needs
    offline: bool = False
    services: bool = False  # tests use something that outlives a trial, such as a database server
    may_collide: bool = False  # or they run programs, which may do so unseen
    usual_blocks: set[str] = field(default_factory=set)  # attempts that the green suite makes too
    flaky: set[str] = field(default_factory=set)  # keys of the tests that never kill
    suspect: set[str] = field(default_factory=set)  # of those whose kills need more evidence
    limits: Limits = field(default_factory=Limits)
    generation: int = 0  # goes up when running templates no longer fit these conditions

    def usable(self, stage: int) -> int:
        """The stage to fork from, for a mutant that allows `stage`."""
        return min(stage, self.ceiling, FIXTURES if self.fixtures else COLLECTED)

    def distrust(self, stage: int) -> None:
        """The unmutated suite fails from this stage, and passes in a new interpreter."""
        if self.preload and (self.imports or self.late_imports or self.patterns):
            self.preload = False
        else:
            self.ceiling = max(FRESH, min(self.ceiling, stage - 1))
        self.generation += 1
