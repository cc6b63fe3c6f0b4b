"""What follows from velocities on the neighbour graph: transitions, arrows and an order."""

from veloflow.flow.stage import project

__all__ = ["project"]
