from relatum.core.errors import InputError
from relatum.modelling.interface import Outcome, Parameter, Task, Trial, Values, softmax
from relatum.notebook.data import Data, anova, read
from relatum.notebook.mixed import MixedModel, mixed_model
from relatum.notebook.modelling import Comparison, compare, fit
from relatum.notebook.simulation import simulate

__all__ = [
    "Comparison",
    "Data",
    "InputError",
    "MixedModel",
    "Outcome",
    "Parameter",
    "Task",
    "Trial",
    "Values",
    "anova",
    "compare",
    "fit",
    "mixed_model",
    "read",
    "simulate",
    "softmax",
]
