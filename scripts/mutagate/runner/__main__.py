"""A worker's entry point: a template, or one trial in a new interpreter."""

import importlib
import sys

from .redirect import ProjectImported


def main() -> int:
    slot, redirect, guard = vars(sys.modules[__package__ or ""])["entered"]
    launch = slot.read("launch")
    guard.armed, redirect.refuse_project = False, True
    try:
        for name in ("processes", "landlock") if launch["landlock"] else ("processes",):
            importlib.import_module(f".{name}", __package__)
    except ProjectImported as refusal:
        sys.exit(f"containment is built on {refusal}, so it cannot contain mutants of that.")
    redirect.refuse_project = False
    from .processes import fork_under_keeper

    if launch["lifeline"] >= 0:
        fork_under_keeper(launch["lifeline"], launch["linux"])
    from .stages import Stages

    return Stages(slot, redirect, guard, launch).main()


raise SystemExit(main())
