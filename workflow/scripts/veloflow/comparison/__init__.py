"""The paper's comparison of velocity methods by the drivers and pathways that they lead to."""

from veloflow.comparison.drivers import Comparison, compare_methods

__all__ = ["Comparison", "compare_methods"]
