"""A worker's entry point: a template, or one trial in a new interpreter."""

import sys

from .processes import fork_under_keeper


def main() -> int:
    slot, redirect, guard = vars(sys.modules[__package__ or ""])["entered"]
    launch = slot.read("launch")
    guard.armed = False
    if launch["lifeline"] >= 0:
        fork_under_keeper(launch["lifeline"], launch["linux"])
    from .stages import Stages

    return Stages(slot, redirect, guard, launch).main()


raise SystemExit(main())
