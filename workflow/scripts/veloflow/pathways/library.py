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
    genes: pd.Index
    members: sparse.csr_array  # sets x genes, 0 or 1

    def cut(self, genes: pd.Index, min_size: int, max_size: int) -> "Library":
        """On these genes, in their order, with the sets that keep an allowed size."""
        members = self.members[:, self.genes.get_indexer(genes)]
        sets = self.sets.assign(set_size=np.diff(members.indptr))
        kept = np.flatnonzero(sets["set_size"].between(min_size, max_size))
        return Library(sets.iloc[kept].reset_index(drop=True), genes, members[kept])


def _membership(
    sets: Sequence[GeneSet], var: pd.DataFrame, source: str
) -> tuple[sparse.csr_array, int, int]:
    """Sets x genes, and how many names the sets hold and how many of those are matched."""
    codes, names = pd.factorize(np.fromiter(chain.from_iterable(s.genes for s in sets), object))
    starts = np.cumsum([0, *(len(s.genes) for s in sets)])
    listed = sparse.csr_array((np.ones(len(codes), bool), codes, starts))
    matches = require_genes(var, names, source)
    links = pd.Index(names).get_indexer(matches["name"]), matches["position"].to_numpy()
    means = sparse.csr_array((np.ones(len(matches), bool), links), (len(names), len(var)))
    return (listed @ means).astype(np.int32), len(names), matches["name"].nunique()


def load_library(paths: Sequence[PathLike], var: pd.DataFrame) -> tuple[Library, pd.DataFrame]:
    """The files' sets on the genes of `var`, and for each file how much of it they match."""
    rows, matrices = [], []
    overlap: list[tuple[str, int, int, int]] = []
    for path in dict.fromkeys(map(Path, paths)):
        sets = read_gmt(path)
        members, names, matched = _membership(sets, var, str(path))
        source = path.name.removesuffix(".gz").removesuffix(".gmt")
        if any(source == earlier for earlier, *_ in overlap):
            source = str(path)
        rows += [(gene_set.term, gene_set.name, source) for gene_set in sets]
        matrices.append(members)
        overlap.append((source, len(sets), names, matched))
    table = pd.DataFrame(rows, columns=["term", "name", "source"])
    return (
        Library(table, var.index, sparse.vstack(matrices, format="csr")),
        pd.DataFrame(overlap, columns=["source", "sets", "genes", "genes_in_data"]),
    )
