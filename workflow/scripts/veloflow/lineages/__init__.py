"""Trajectories and branches: which cells travel together, and in what order."""

from veloflow.lineages.branching import branches
from veloflow.lineages.stage import trajectories, vetra
from veloflow.lineages.tracing import Trajectories

__all__ = ["Trajectories", "branches", "trajectories", "vetra"]
