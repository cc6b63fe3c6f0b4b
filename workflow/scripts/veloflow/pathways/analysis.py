"""From a table of drivers to the tables of enriched pathways."""

import os
from collections import Counter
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
from veloflow.pathways.significance import TESTS, Answer, Question
from veloflow.pathways.themes import classify, link
from veloflow.tables import stack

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
    by lineage. Each is tested against its own genes. Returns the significant sets, best first.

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
    paths = [gene_sets] if isinstance(gene_sets, str | os.PathLike) else gene_sets
    if not paths:
        raise InputError("`gene_sets` is empty. Name at least one GMT file.")
    library, overlap = load_library(paths, (adata.raw or adata).var)

    groups = drivers.groupby(by, sort=False, observed=True)
    tables, maps = [], []
    tested: set[tuple[str, str]] = set()
    for name, rows in groups:
        ranked = rows.sort_values("rank")
        own = library.cut(pd.Index(ranked["gene"]), min_size, max_size)
        if own.sets.empty:
            continue
        tested.update(zip(own.sets["source"], own.sets["term"], strict=True))
        correlations, top = ranked["correlation"].to_numpy(), len(top_drivers(ranked, top_genes))
        question = Question(own.members, correlations, top, len(groups), alpha, seed, threads)
        table = _significant(own, TESTS[test](question), alpha)
        table["class"] = [classify(pathway, classes or {}) for pathway in table["name"]]
        links = link(table, own.members[table.index.to_numpy()], map_similarity)
        label = {by: name, "trust": ranked["trust"].iloc[0]}
        tables.append(table.assign(**label))
        maps.append(links.assign(**label))
    overlap.insert(2, "sets_tested", overlap["source"].map(Counter(file for file, _ in tested)))

    result = stack(tables, [by, *_COLUMNS.split(), "trust"])
    record, key = fields.record(adata), "branch_enrichment" if by == "branch" else "enrichment"
    fields.note_choice(adata, "enrichment", test=test)
    record[key] = result
    record[f"{key}_map"] = stack(maps, [by, *_LINK_COLUMNS.split(), "trust"])
    record["gene_set_overlap"] = overlap
    return result


def _significant(library: Library, answer: Answer, alpha: float) -> pd.DataFrame:
    """The sets that pass, best first, each with its members among the first genes."""
    found = np.flatnonzero(answer.adjusted <= alpha)
    members, prefixes = library.members[found], answer.prefix[found]
    ranks = np.split(members.indices, members.indptr[1:])[:-1]
    hits = [np.sort(row[row < prefix]) for row, prefix in zip(ranks, prefixes, strict=True)]
    table = library.sets.iloc[found].assign(
        top_genes=prefixes,
        overlap=[len(row) for row in hits],
        p_value=answer.p_value[found],
        adjusted_p_value=answer.adjusted[found],
        genes=[",".join(library.genes[row]) for row in hits],
    )
    return table.sort_values(["p_value", "term"])
