"""Learning studies of people and networks, from an export to a results section.

`Parameter` and `softmax` are for writing a model. Each name is imported when it is first used.
"""

from importlib import import_module

_MODULES = {
    "relatum.modelling.interface": ("Outcome", "Parameter", "Task", "Trial", "Values", "softmax"),
}
__all__ = [name for names in _MODULES.values() for name in names]


def __getattr__(name: str) -> object:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'relatum' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
