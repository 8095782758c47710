from relatum.core.errors import InputError
from relatum.modelling.interface import Outcome, Parameter, Task, Trial, Values, softmax
from relatum.notebook.data import Data, anova, read
from relatum.notebook.modelling import Comparison, compare, fit
from relatum.notebook.simulation import simulate

__all__ = [
    "Comparison",
    "Data",
    "InputError",
    "Outcome",
    "Parameter",
    "Task",
    "Trial",
    "Values",
    "anova",
    "compare",
    "fit",
    "read",
    "simulate",
    "softmax",
]
