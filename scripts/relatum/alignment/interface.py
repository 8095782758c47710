"""What a model is given and what it declares, under the name that the manual shows."""

from relatum.modelling.interface import Parameter, Task

__all__ = ["Parameter", "Task"]
