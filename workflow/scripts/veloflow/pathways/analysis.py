"""From a table of drivers to the tables of enriched pathways."""

import os
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
import pandas as pd
from anndata import AnnData

from veloflow import fields
from veloflow.driver_genes import top_drivers
from veloflow.errors import InputError, did_you_mean
from veloflow.files import PathLike
from veloflow.pathways.library import Library, load_library
from veloflow.pathways.significance import TESTS, Question
from veloflow.pathways.themes import classify, link

_COLUMNS = "term name source class set_size top_genes overlap p_value adjusted_p_value genes"
_LINK_COLUMNS = "term_a term_b name_a name_b similarity"


def enrichment(
    adata: AnnData,
    *,
    gene_sets: PathLike | Sequence[PathLike],
    drivers: pd.DataFrame | None = None,
    test: Literal["calibrated", "ordered", "over_representation", "gsea"] = "calibrated",
    top_genes: int = 100,
    min_size: int = 5,
    max_size: int = 2000,
    alpha: float = 0.05,
    classes: Mapping[str, Sequence[str]] | None = None,
    map_similarity: float = 0.5,
    seed: int = 0,
    threads: int = 1,
) -> pd.DataFrame:
    """The gene sets, from GMT files, that are enriched in each lineage's top drivers.

    `drivers` is a table from `veloflow.drivers`, by lineage or by branch; by default the last one
    by lineage. Its genes are the background. Returns the significant sets, best first.

    Writes `enrichment`, `enrichment_map` and `gene_set_overlap` in `uns["veloflow"]`; for
    branches, `branch_enrichment` and `branch_enrichment_map`.
    """
    if test not in TESTS:
        raise InputError(f"There is no enrichment test {test!r}. {did_you_mean(test, TESTS)}")
    if min_size > max_size:
        raise InputError(f"enrichment.min_size ({min_size}) is above max_size ({max_size}).")
    if drivers is None:
        drivers = fields.require(adata, "drivers", "drivers")
    by = "branch" if "branch" in drivers else "lineage"
    var = (adata.raw or adata).var
    background = var[var.index.isin(drivers["gene"])] if len(drivers) else var
    paths = [gene_sets] if isinstance(gene_sets, str | os.PathLike) else gene_sets
    library = load_library(paths, background, min_size, max_size)

    ranked = drivers.sort_values("rank").set_axis(
        background.index.get_indexer(drivers.sort_values("rank")["gene"])
    )
    groups = [ranked[ranked[by] == name] for name in drivers[by].unique()]
    tables, maps = [], []
    if groups and len(library.sets):
        rankings = [group["correlation"] for group in groups]
        tops = [top_drivers(group, top_genes).index.to_numpy() for group in groups]
        answer = TESTS[test](Question(library.members, rankings, tops, alpha, seed, threads))
        for row, group in enumerate(groups):
            found = np.flatnonzero(answer.adjusted[row] <= alpha)
            table = _evidence(library, found, answer.prefix[row, found], group)
            table["p_value"] = answer.p_value[row, found]
            table["adjusted_p_value"] = answer.adjusted[row, found]
            table["class"] = [classify(name, classes or {}) for name in table["name"]]
            table = table.sort_values(["p_value", "term"])
            links = link(table, library.members[table.index.to_numpy()], map_similarity)
            label = {by: group[by].iloc[0], "trust": group["trust"].iloc[0]}
            tables.append(table.assign(**label))
            maps.append(links.assign(**label))

    result = _stack(tables, [by, *_COLUMNS.split(), "trust"])
    record, key = fields.record(adata), "branch_enrichment" if by == "branch" else "enrichment"
    record[key] = result
    record[f"{key}_map"] = _stack(maps, [by, *_LINK_COLUMNS.split(), "trust"])
    record["gene_set_overlap"] = library.overlap
    return result


def _evidence(
    library: Library, found: np.ndarray, prefixes: np.ndarray, ranked: pd.DataFrame
) -> pd.DataFrame:
    """The sets `found`, each with its members among the first genes of `ranked`."""
    first = ranked.iloc[: prefixes.max(initial=0)]
    hits = library.members[found][:, first.index.to_numpy()].toarray().astype(bool)
    hits &= np.arange(len(first)) < prefixes[:, None]
    names = first["gene"].to_numpy()
    return library.sets.iloc[found].assign(
        top_genes=prefixes, overlap=hits.sum(axis=1), genes=[",".join(names[row]) for row in hits]
    )


def _stack(tables: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    filled = [table[columns] for table in tables if len(table)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame(columns=columns)
