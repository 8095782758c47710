"""Learning studies of people and networks, from an export to a results section.

`Parameter` and `softmax` are for writing a model. `read`, `anova`, `mixed_model`, `fit`, `compare`
and `simulate` are the workflow's steps, for a notebook. Each name is imported when first used.
"""

from importlib import import_module

_MODULES = {
    "relatum.modelling.interface": ("Outcome", "Parameter", "Task", "Trial", "Values", "softmax"),
    "relatum.core.errors": ("InputError",),
    "relatum.notebook.data": ("Data", "anova", "read"),
    "relatum.notebook.mixed": ("MixedModel", "mixed_model"),
    "relatum.notebook.modelling": ("Comparison", "compare", "fit"),
    "relatum.notebook.simulation": ("simulate",),
}
__all__ = [name for names in _MODULES.values() for name in names]


def __getattr__(name: str) -> object:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'relatum' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
