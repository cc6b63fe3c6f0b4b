"""Gene sets cut to the genes that were tested."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from veloflow.files import PathLike
from veloflow.gene_names import require_genes
from veloflow.pathways.gmt import GeneSet, read_gmt


@dataclass(frozen=True)
class Library:
    sets: pd.DataFrame  # term, name, source, set_size
    members: sparse.csr_array  # sets x background genes, 0 or 1
    overlap: pd.DataFrame  # a row per file: how much of it the data matches


def _membership(
    sets: Sequence[GeneSet], background: pd.DataFrame, source: str
) -> tuple[sparse.csr_array, int, int]:
    """Sets x background, and how many names the sets hold and how many of those are matched."""
    codes, names = pd.factorize(np.fromiter(chain.from_iterable(s.genes for s in sets), object))
    starts = np.cumsum([0, *(len(s.genes) for s in sets)])
    listed = sparse.csr_array((np.ones(len(codes), bool), codes, starts))
    matches = require_genes(background, names, source)
    links = pd.Index(names).get_indexer(matches["name"]), matches["position"].to_numpy()
    means = sparse.csr_array((np.ones(len(matches), bool), links), (len(names), len(background)))
    return (listed @ means).astype(np.int32), len(names), matches["name"].nunique()


def load_library(
    paths: Sequence[PathLike], background: pd.DataFrame, min_size: int, max_size: int
) -> Library:
    """The sets that keep `min_size` to `max_size` genes of `background`, a `var` table."""
    tables, matrices, overlap = [], [], []
    for path in dict.fromkeys(map(Path, paths)):
        sets = read_gmt(path)
        members, names, matched = _membership(sets, background, str(path))
        source = path.name.removesuffix(".gz").removesuffix(".gmt")
        table = pd.DataFrame([(s.term, s.name, source) for s in sets])
        table.columns = ["term", "name", "source"]
        table["set_size"] = np.diff(members.indptr)
        kept = np.flatnonzero(table["set_size"].between(min_size, max_size))
        tables.append(table.iloc[kept])
        matrices.append(members[kept])
        overlap.append((source, len(sets), len(kept), names, matched))
    return Library(
        pd.concat(tables, ignore_index=True),
        sparse.vstack(matrices, format="csr"),
        pd.DataFrame(overlap, columns=["source", "sets", "sets_tested", "genes", "genes_in_data"]),
    )
