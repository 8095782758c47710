from relatum.modelling.interface import Outcome, Parameter, Task, Trial, Values, softmax

__all__ = ["Outcome", "Parameter", "Task", "Trial", "Values", "softmax"]
