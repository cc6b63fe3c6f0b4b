"""Means of the scores, and tests between methods."""

from collections.abc import Iterator, Mapping
from itertools import combinations

import pandas as pd
import scipy  # It loads the slow `stats` only when that is used.

type Tables = Mapping[str, pd.DataFrame]

# Each score's table, and the column that groups its rows.
SCORES = {
    "direction_2d": ("boundary_scores", "transition"),
    "direction_genes": ("boundary_scores", "transition"),
    "consistency": ("cell_scores", "cell_type"),
    "cell_type_consistency": ("cell_scores", "cell_type"),
    "continuity": ("cell_scores", "cell_type"),
    "confidence": ("cell_scores", "cell_type"),
    "correlation": ("gene_scores", None),
}


def _means(tables: Tables) -> Iterator[tuple[str, str, float]]:
    for score, (name, by) in SCORES.items():
        table = tables[name]
        if len(table):
            yield score, "all", table[score].mean()
            groups = table.groupby(by)[score].mean().items() if by else ()
            yield from ((score, str(group), mean) for group, mean in groups)


def summarise(methods: Mapping[str, Tables]) -> pd.DataFrame:
    """Each score's mean over `all` its cells or genes, then per cell type or transition."""
    rows = [(method, *row) for method, tables in methods.items() for row in _means(tables)]
    return pd.DataFrame(rows, columns=["method", "score", "group", "value"])


def score_tests(methods: Mapping[str, Tables]) -> pd.DataFrame:
    """Two-sided Mann-Whitney tests of each score between each pair of methods."""
    rows = []
    for score, (name, _) in SCORES.items():
        for pair in combinations(methods, 2):
            first, second = (methods[method][name][score] for method in pair)
            if len(first) and len(second):
                test = scipy.stats.mannwhitneyu(first, second)
                higher = test.statistic / (len(first) * len(second))
                rows.append((score, *pair, first.mean(), second.mean(), higher, test.pvalue))
    columns = ["score", "method_a", "method_b", "mean_a", "mean_b", "share_a_higher", "p_value"]
    return pd.DataFrame(rows, columns=columns)
