"""A quick look at a data set's files, so that every mistake shows before the first long job."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pandas as pd
from anndata import AnnData

from veloflow import memory
from veloflow.counts import merge_samples
from veloflow.counts.dataset import join_tables, labels
from veloflow.counts.metadata import read_metadata
from veloflow.counts.reading import look_at_counts
from veloflow.errors import InputError, did_you_mean, require_cell_types
from veloflow.gene_names import read_names, require_genes
from veloflow.pathways.gmt import read_gmt


def inspect_dataset(
    *,
    counts: Any,
    has_reads: bool,
    metadata: Sequence[str],
    cell_type: str | None,
    named_cell_types: dict[str, list[Any]],
    named_columns: dict[str, str | None],
    named_coordinates: dict[str, str | None],
    gene_sets: Sequence[str],
    gene_lists: Sequence[str],
    kept: dict[str, int | None],
    methods: Sequence[str],
    memory_gb: float | None,
) -> tuple[dict[str, Any], list[str]]:
    """What is known of a data set's size, and its problems.

    `counts` is one path, or a path by sample name for the samples that are counted already.
    The `named_` arguments hold what each setting refers to, and `kept` the most cells and genes
    that preprocessing keeps. `memory_gb` of 0 stands for this machine's memory.
    """
    problems: list[str] = []
    facts: dict[str, Any] = {}

    @contextmanager
    def noting() -> Iterator[None]:
        try:
            yield
        except InputError as error:
            problems.append(str(error))

    files = counts if isinstance(counts, dict) else {"": counts}
    looks, adata, obs = {}, None, None
    for sample, path in files.items():
        with noting():
            looks[sample] = look_at_counts(path)
    if looks and len(looks) == len(files) and not has_reads:
        with noting():
            parts = {sample: annotations for sample, (annotations, _) in looks.items()}
            adata = parts[""] if "" in parts else merge_samples(parts)
            adata = join_tables(adata, metadata, cell_type)
            obs = adata.obs
            facts = _size(adata, sum(filled for _, filled in looks.values()), kept, methods)
            memory.require(adata.n_obs, facts["memory_gb"], memory_gb)
    if obs is None and (metadata or not files):
        with noting():
            tables = [read_metadata(path, cell_type) for path in metadata]
            # The cell types may be in a count file that could not be read.
            if not files or any(cell_type in table for table in tables):
                obs = pd.concat([pd.DataFrame(), *tables])

    for setting, name in named_coordinates.items():
        if name and adata is not None and not {name, f"X_{name}"} & set(adata.obsm):
            problems.append(f"{setting}: no coordinates {name!r}. {did_you_mean(name, adata.obsm)}")
    if obs is not None:
        for setting, column in named_columns.items():
            if column and column not in obs:
                problems.append(f"{setting}: no column {column!r}. {did_you_mean(column, obs)}")
    if obs is not None and cell_type:
        with noting():
            known = labels(obs, cell_type, [*files.values(), *metadata] or ["`metadata`"])
            for setting, names in named_cell_types.items():
                with noting():
                    require_cell_types(names, known.categories, setting)
    for setting, names in named_cell_types.items():
        if not cell_type and not all(str(name).isdecimal() for name in names):
            problems.append(f"{setting} names cell types. Name their column under `cell_type`.")
    for path in (*gene_sets, *gene_lists):
        with noting():
            genes = _genes_in_sets(path) if path in gene_sets else read_names(path)
            if adata is not None:
                require_genes(adata.var, genes, path)
    return facts, problems


def _genes_in_sets(path: str) -> list[str]:
    return [gene for gene_set in read_gmt(path) for gene in gene_set.genes]


def _size(
    adata: AnnData, filled: int, kept: dict[str, int | None], methods: Sequence[str]
) -> dict[str, Any]:
    cells = min(adata.n_obs, kept["cells"] or adata.n_obs)
    genes = min(adata.n_vars, kept["genes"] or adata.n_vars)
    needed = memory.needed_gb(cells * genes, filled, methods)
    return {"cells": adata.n_obs, "genes": adata.n_vars, "memory_gb": needed}
