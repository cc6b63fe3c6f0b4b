"""What groups pathways: classes by keyword, and links by shared genes."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

UNCLASSED = "other"


def _words(text: str) -> str:
    return " " + re.sub(r"[\W_]+", " ", text.lower()).strip()


def classify(name: str, classes: Mapping[str, Sequence[str]]) -> str:
    """The first class with a keyword that starts a word of `name`.

    So `neuro` finds "neurogenesis", while `T cell` does not find "fat cell".
    """
    words = _words(name)
    fitting = (label for label, keys in classes.items() if any(_words(k) in words for k in keys))
    return next(fitting, UNCLASSED)


def link(sets: pd.DataFrame, members: sparse.csr_array, least: float) -> pd.DataFrame:
    """Pairs of sets by EnrichmentMap's combined coefficient: the mean of Jaccard and overlap."""
    shared = sparse.triu(members @ members.T, k=1, format="coo")
    sizes = sets["set_size"].to_numpy()
    a, b = sizes[shared.row], sizes[shared.col]
    similarity = (shared.data / (a + b - shared.data) + shared.data / np.minimum(a, b)) / 2
    pairs = {
        f"{column}_{side}": sets[column].to_numpy()[rows]
        for column in ("term", "name")
        for side, rows in (("a", shared.row), ("b", shared.col))
    }
    links = pd.DataFrame(pairs | {"similarity": similarity})[similarity >= least]
    return links.sort_values(["similarity", "term_a", "term_b"], ascending=[False, True, True])
