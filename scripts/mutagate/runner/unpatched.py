"""A copy of `os` and `os.path` that a test's mocks neither mislead nor record calls to."""

import genericpath
import os as _os

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os as os
    from typing import Any
else:

    class _Copy:
        pass

    def _rebind(module: "Any", shared: "dict[str, Any]") -> "dict[str, Any]":
        names = vars(module) | {k: v for k, v in shared.items() if k in vars(module)}
        for name, value in vars(module).items():
            if getattr(value, "__globals__", None) is vars(module):
                names[name] = type(value)(
                    value.__code__, names, name, value.__defaults__, value.__closure__
                )
                names[name].__kwdefaults__ = value.__kwdefaults__
        return names

    os, _path = _Copy(), _Copy()
    vars(os).update(vars(_os), path=_path)
    _generic = _rebind(genericpath, {"os": os})
    _helpers = {
        k: v for k, v in _generic.items() if getattr(_os.path, k, 0) is vars(genericpath)[k]
    }
    vars(_path).update(_rebind(_os.path, _helpers | {"os": os}))
