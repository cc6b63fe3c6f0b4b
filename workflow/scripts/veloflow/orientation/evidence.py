"""The flow of a sample of cells. Its cost hardly grows with the data."""

from dataclasses import dataclass

import numpy as np

from veloflow.edges import unit
from veloflow.nearest import sample_cells
from veloflow.orientation.flow import Flow
from veloflow.orientation.space import GeneSpace

COORDINATES = 64
SAMPLE = 6000
CELLS_PER_EXTRA_SAMPLE = 25


@dataclass(frozen=True)
class Evidence:
    """Every array has a row per sampled cell."""

    cells: np.ndarray
    spliced: np.ndarray
    unspliced: np.ndarray
    space: GeneSpace
    flow: Flow
    hints: np.ndarray  # from each cell's spliced point to its unspliced point
    directions: np.ndarray  # unit vectors to the neighbours ahead
    smooth_directions: np.ndarray
    speeds: np.ndarray


def gather_evidence(
    spliced: np.ndarray, unspliced: np.ndarray, representation: np.ndarray
) -> Evidence:
    """Takes the smoothed layers, and the coordinates in which their neighbours were found."""
    cells = sample_cells(len(spliced), SAMPLE + len(spliced) // CELLS_PER_EXTRA_SAMPLE, seed=0)
    spliced, unspliced = spliced[cells], unspliced[cells]
    space = GeneSpace.fit(spliced, unspliced, COORDINATES)
    flow = Flow(np.asarray(representation[cells], np.float32), space.project(spliced, 0))
    hints = space.project(unspliced, 1) - flow.points
    directions = flow.directions(hints)
    smooth = unit(flow.averaging @ directions)
    speeds = flow.speeds(smooth, hints)
    return Evidence(cells, spliced, unspliced, space, flow, hints, directions, smooth, speeds)
