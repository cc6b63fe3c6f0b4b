"""What a sample of mapped reads says of the library, whichever program mapped them."""

from veloflow.errors import InputError

CLEAR_SHARE = 0.7
FEWEST_FOR_STRAND = 10
FEWEST_FOR_SIGNAL = 1000
LEAST_UNSPLICED = 0.005


def clear_strand(forward: int, reverse: int) -> str | None:
    """The strand that reads in exons agree on, if they do."""
    total = forward + reverse
    if total < FEWEST_FOR_STRAND or max(forward, reverse) < CLEAR_SHARE * total:
        return None
    return "forward" if forward > reverse else "reverse"


def decide_strand(forward: int, reverse: int, given: str, source: object) -> str:
    """The strand to count with. `given` is the user's, or "auto"."""
    found = clear_strand(forward, reverse)
    counts = f"of the sampled reads in exons, {forward:,} are forward and {reverse:,} reverse"
    if given == "auto" and found is None:
        raise InputError(
            f"{source} has no clear strand: {counts}. Is the annotation of another genome "
            "build? If not, set `strand` in the sample sheet."
        )
    if given in ("forward", "reverse") and found not in (None, given):
        library = "3'" if found == "forward" else "5'"
        raise InputError(
            f"{source} is given the strand {given}, but {counts}, as in a {library} library. "
            f"Leave `strand` empty in the sample sheet, or write {found}."
        )
    return given if found is None or given != "auto" else found


def require_unspliced(unspliced: int, total: int, source: object) -> None:
    """Refuses a library that never sees introns."""
    if total >= FEWEST_FOR_SIGNAL and unspliced < LEAST_UNSPLICED * total:
        raise InputError(
            f"{source} has no unspliced signal: introns hold {unspliced / total:.2%} of what maps "
            "to genes, where 10% or more is usual. Probe assays such as 10x Flex see only exons, "
            "and cannot give velocity. Otherwise, map to a reference that has introns."
        )
