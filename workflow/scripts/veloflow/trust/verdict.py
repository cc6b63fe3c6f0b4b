"""From the measurements to a verdict in words."""

from dataclasses import dataclass
from typing import Literal

type Trust = Literal["high", "low", "none"]

LEAST_COUPLING = 5.0
SOME_LEAD, STRONG_LEAD = 4.0, 8.0
STRONG_SHARE = 0.7
SOME_AGREEMENT, STRONG_AGREEMENT = 0.2, 0.75
CHANCE_FOLLOWING, STRONG_FOLLOWING = 0.55, 0.8
FEWEST_GENES = 300
USUAL_UNSPLICED = (0.05, 0.8)
LEAST_MIXING = 0.25


@dataclass(frozen=True)
class Measurements:
    """docs/methods/verdict.md defines each."""

    coupling: float
    lead_score: float
    leading_share: float
    halves_agreement: float
    following_share: float
    genes: int
    unspliced_share: float
    sample_mixing: float


def _failures(found: Measurements) -> list[str]:
    if found.coupling < LEAST_COUPLING:
        return [
            "A cell's unspliced counts are unrelated to its spliced counts. Check that both "
            "layers list the cells in the same order."
        ]
    if found.lead_score < SOME_LEAD or found.halves_agreement < SOME_AGREEMENT:
        return [
            "Unspliced RNA does not run ahead of spliced RNA by more than chance gives. The cells "
            "may be at rest, or the counts too shallow to show movement."
        ]
    if found.following_share < CHANCE_FOLLOWING:
        return [
            f"The counts show movement, but only {found.following_share:.0%} of this method's "
            "arrows follow it. Try the method deepvelo_oriented."
        ]
    return []


def _weaknesses(found: Measurements) -> list[str]:
    doubts = {
        f"The signal is weak: unspliced RNA leads in {found.leading_share:.0%} of the evidence, "
        f"where chance gives 50% (z = {found.lead_score:.1f}).": (
            found.lead_score < STRONG_LEAD or found.leading_share < STRONG_SHARE
        ),
        "Two separate halves of the genes disagree on the direction of many cells. See each "
        "cluster's confidence.": found.halves_agreement < STRONG_AGREEMENT,
        f"Only {found.following_share:.0%} of this method's arrows follow the direction that the "
        "counts show.": found.following_share < STRONG_FOLLOWING,
        f"Only {found.genes} genes have enough counts. Among so few, one group of co-regulated "
        "genes can pass every check.": found.genes < FEWEST_GENES,
    }
    return [doubt for doubt, applies in doubts.items() if applies]


def _data_warnings(found: Measurements) -> list[str]:
    warnings = []
    if not USUAL_UNSPLICED[0] <= found.unspliced_share <= USUAL_UNSPLICED[1]:
        warnings.append(
            f"{found.unspliced_share:.0%} of the counts are unspliced, where whole cells usually "
            "give 10 to 35%. Check the annotation and strand, and that the layers are not swapped."
        )
    if found.sample_mixing < LEAST_MIXING:
        warnings.append(
            "The samples do not mix, so arrows may follow batches. Unless the samples are "
            "different stages, set `preprocess: {representation: harmony}`."
        )
    return warnings


def decide(found: Measurements) -> tuple[Trust, list[str]]:
    if failures := _failures(found):
        return "none", failures + _data_warnings(found)
    if doubts := _weaknesses(found) + _data_warnings(found):
        return "low", doubts
    return "high", [
        "Unspliced RNA runs ahead of spliced RNA, also in genes that had no part in finding the "
        f"direction ({found.leading_share:.0%} of the evidence, where chance gives 50%).",
        "Two separate halves of the genes find the same direction "
        f"(agreement {found.halves_agreement:.2f}, where 1 is perfect).",
        f"{found.following_share:.0%} of the moving cells' arrows follow that direction.",
    ]
