"""Which links each method keeps."""

import logging
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from veloflow.regulation.calibrated import is_ordered, weigh_links

logger = logging.getLogger(__name__)


@dataclass
class Links:
    """Factors x targets, and one score for each factor."""

    bits: np.ndarray
    z: np.ndarray
    adjusted_p: np.ndarray
    kept: np.ndarray
    score: np.ndarray


def _adjusted(p_values: np.ndarray, tested: np.ndarray) -> np.ndarray:
    from scipy.stats import false_discovery_control

    adjusted = np.ones(p_values.shape)
    adjusted[tested] = false_discovery_control(p_values[tested])
    return adjusted


def calibrated_links(
    factors: np.ndarray,
    spliced: np.ndarray,
    unspliced: np.ndarray,
    depths: np.ndarray,
    others: np.ndarray,
    trajectories: int,
    rate: float,
) -> Links:
    """The significant links among `others`, the pairs of two different genes."""
    bits, z, drive = weigh_links(factors, spliced, unspliced, depths)
    # Each trajectory has its share of the error rate, so that the run as a whole keeps it.
    adjusted = (trajectories * _adjusted(np.exp(-(z.astype(float) ** 2) / 2), others)).clip(0, 1)
    if not is_ordered(spliced):
        logger.info("No gene changes along this pseudotime, so no link is significant")
        adjusted[:] = 1
    return Links(bits, z, adjusted, adjusted < rate, (drive * others).sum(1))


def published_links(
    factors: np.ndarray, targets: np.ndarray, others: np.ndarray, links: int | None, rate: float
) -> Links:
    """TENET's choice: the strongest links, or those that stand out from the rest."""
    from veloflow.regulation.entropy import transfer_entropy

    bits = transfer_entropy(factors, targets)
    z = (bits - bits[others].mean()) / (bits[others].std() or 1)
    adjusted = _adjusted(ndtr(-z), others)
    kept = adjusted < rate
    if links is not None:
        kept = np.zeros_like(others)
        kept.flat[np.flatnonzero(others)[np.argsort(-bits[others], kind="stable")[:links]]] = True
    return Links(bits, z, adjusted, kept, (bits * others).sum(1))
