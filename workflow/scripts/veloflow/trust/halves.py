"""Two halves of the genes, each of which finds a flow that the other half then tests."""

from dataclasses import dataclass

import numpy as np

from veloflow.edges import unit
from veloflow.orientation import Evidence


@dataclass(frozen=True)
class Halves:
    directions: np.ndarray  # 2 x cells x coordinates
    hints: np.ndarray  # 2 x cells x coordinates
    leads: np.ndarray  # per gene: positive where unspliced runs ahead along the other half's flow

    @property
    def lead_score(self) -> float:
        """A z-score against the null in which each gene is as likely to lag as to lead."""
        return float(self.leads.sum() / (np.linalg.norm(self.leads) + 1e-20))

    @property
    def leading_share(self) -> float:
        """The share of the genes' weight on the side of a lead: a half by chance."""
        return float(self.leads.clip(0).sum() / (np.abs(self.leads).sum() + 1e-20))


def cross_check(evidence: Evidence) -> Halves:
    """A gene's lead is the area that its (s, u) point sweeps as cells follow the flow.

    Noise makes cells seem to drift to the middle of their cluster. That sweeps no area, so resting
    cells show no lead however smooth their arrows look.
    """
    space, flow = evidence.space, evidence.flow
    first = np.argsort(np.argsort(space.correlation, kind="stable")) % 2 == 0
    from_first = space.project(evidence.unspliced, 1, first)
    from_first -= space.project(evidence.spliced, 0, first)
    hints = np.array([from_first, evidence.hints - from_first])
    directions = np.array([unit(flow.averaging @ flow.directions(half)) for half in hints])
    leads = np.empty(len(first))
    for half, tested in enumerate((~first, first)):
        turning = flow.points.T @ directions[half] / len(flow.points)
        spliced, unspliced = space.loadings[:, :, tested]
        leads[tested] = np.einsum("dg,dg->g", unspliced, (turning - turning.T) @ spliced)
    return Halves(directions, hints, leads * space.correlation.clip(0))
