"""Each method's drivers against marker lists, transcription factors and pathway classes."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import pandas as pd
from scipy.stats import fisher_exact, mannwhitneyu

from veloflow.driver_genes import top_drivers
from veloflow.errors import did_you_mean
from veloflow.gene_names import is_listed

log = logging.getLogger(__name__)
type Row = tuple[object, ...]

_OVERLAP_COLUMNS = "method lineage list overlap top_genes list_size genes"
_TEST_COLUMNS = "lineage test class method_a method_b value_a value_b p_value"


class Comparison(NamedTuple):
    overlaps: pd.DataFrame
    marker_ranks: pd.DataFrame
    pathway_classes: pd.DataFrame
    tests: pd.DataFrame


def compare_methods(
    drivers: Mapping[str, pd.DataFrame],
    var: pd.DataFrame,
    *,
    enrichment: Mapping[str, pd.DataFrame] | None = None,
    markers: Mapping[str, Sequence[str] | str] | None = None,
    top_genes: int = 100,
) -> Comparison:
    """Compare the tables of `veloflow.drivers` and `veloflow.enrichment`, given by method.

    `var` describes the genes tested. `markers` gives a lineage's genes, or a file of them.
    Lineages are paired by name. A method that lacks a marked lineage has an empty `overlap`.
    """
    marked = {}
    found = list(dict.fromkeys(name for table in drivers.values() for name in table["lineage"]))
    for lineage, genes in (markers or {}).items():
        if lineage not in found:
            log.warning("No method has a lineage %r. %s", lineage, did_you_mean(lineage, found))
        marked[lineage] = var.index[is_listed(var, genes, f"the markers of {lineage!r}")]
    overlaps = [
        (method, *row)
        for method, table in drivers.items()
        for row in _overlaps(table, marked, top_genes)
    ]
    ranks = pd.DataFrame(
        [
            (method, lineage, gene, rank)
            for method, table in drivers.items()
            for lineage, genes in marked.items()
            for gene, rank in table.loc[
                (table["lineage"] == lineage) & table["gene"].isin(genes), ["gene", "rank"]
            ].to_numpy()
        ],
        columns=["method", "lineage", "gene", "rank"],
    )
    classes = pd.DataFrame(
        [
            (method, lineage, kind, count)
            for method, table in (enrichment or {}).items()
            for (lineage, kind), count in table.groupby(["lineage", "class"]).size().items()
        ],
        columns=["method", "lineage", "class", "pathways"],
    )
    return Comparison(
        pd.DataFrame(overlaps, columns=_OVERLAP_COLUMNS.split()).astype({"overlap": "Int64"}),
        ranks,
        classes,
        pd.DataFrame([*_rank_tests(ranks), *_class_tests(classes)], columns=_TEST_COLUMNS.split()),
    )


def _overlaps(table: pd.DataFrame, marked: Mapping[str, pd.Index], top: int) -> Iterator[Row]:
    for lineage, rows in table.groupby("lineage", sort=False):
        best = top_drivers(rows, top)["gene"]
        lists = {"markers": marked.get(lineage)}
        if "transcription_factor" in rows:
            lists["transcription_factors"] = rows.loc[rows["transcription_factor"], "gene"]
        for name, genes in lists.items():
            if genes is not None:
                shared = best[best.isin(genes)]
                yield lineage, name, len(shared), len(best), len(genes), ",".join(shared)
    for lineage, genes in marked.items():
        if not (table["lineage"] == lineage).any():
            yield lineage, "markers", None, 0, len(genes), ""


def _rank_tests(ranks: pd.DataFrame) -> Iterator[Row]:
    """Two-sided Mann-Whitney tests. The values are median ranks."""
    for lineage, rows in ranks.groupby("lineage", sort=False):
        for (a, x), (b, y) in combinations(rows.groupby("method", sort=False)["rank"], 2):
            p_value = mannwhitneyu(x, y).pvalue
            yield lineage, "marker_ranks", "", a, b, x.median(), y.median(), p_value


def _class_tests(classes: pd.DataFrame) -> Iterator[Row]:
    """Two-sided Fisher tests of one class against the rest. The values are the class's shares."""
    for lineage, rows in classes.groupby("lineage", sort=False):
        counts = rows.pivot(index="class", columns="method", values="pathways").fillna(0)
        for a, b in combinations(rows["method"].unique(), 2):
            totals = counts[[a, b]].sum()
            for kind, inside in counts[[a, b]].iterrows():
                p_value = fisher_exact([inside, totals - inside]).pvalue
                yield lineage, "pathway_class", kind, a, b, *(inside / totals), p_value
