"""The default learner: Bayesian linear regression on weighted blocks of features. See docs/learner.md."""

from .descriptions import likeness
from .design import open_covariance, space_of
from .learner import NOISE, DefaultLearner
from .model import DefaultModel
from .screening import relevance

__all__ = ["NOISE", "DefaultLearner", "DefaultModel", "likeness", "open_covariance", "relevance", "space_of"]
