"""`Study`: the ask-and-tell loop over one corpus and one label file."""

from .study import Study
from .training import one_model, without_waiting

__all__ = ["Study", "one_model", "without_waiting"]
