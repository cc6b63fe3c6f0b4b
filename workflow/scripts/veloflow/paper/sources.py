"""One data set's results, read as the panels ask for them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import anndata
import pandas as pd
from anndata import AnnData

from veloflow.figures.style import Colours
from veloflow.figures.tables import (
    TEXT_COLUMNS,
    cell_table,
    gene_positions,
    phase_table,
    type_colours,
)
from veloflow.files import read_table
from veloflow.h5ad import read_columns, read_h5ad


@dataclass
class Dataset:
    name: str
    folder: str
    methods: Sequence[str]
    compared: Sequence[str]  # the methods that are followed beyond their velocity
    genes: Sequence[str] = ()
    sweeps: Sequence[str] = ()
    _loaded: dict[str, AnnData] = field(default_factory=dict)

    def adata(self, method: str | None = None) -> AnnData:
        """Without layers. By default the first method's."""
        method = method or self.methods[0]
        if method not in self._loaded:
            self._loaded[method] = read_h5ad(Path(self.folder, method, "velocity.h5ad"))
        return self._loaded[method]

    def cells(self, method: str | None = None) -> pd.DataFrame:
        return cell_table(self.adata(method))

    @property
    def colours(self) -> Colours:
        return type_colours(self.adata())

    def table(self, *path: str) -> pd.DataFrame:
        """For example `table("scores")` or `table("deepvelo", "drivers")`."""
        return read_table(f"{Path(self.folder, *path)}.tsv", text=TEXT_COLUMNS)

    def per_method(self, name: str) -> pd.DataFrame:
        tables = {method: self.table(method, name) for method in self.methods}
        return pd.concat(tables, names=["method"]).reset_index("method")

    def gene(self, gene: str, method: str) -> pd.DataFrame:
        """Positions and a `phase_table` for a gene, and no rows if it was not modelled."""
        adata = self.adata(method)
        if not (found := gene_positions(adata, [gene])):
            return pd.DataFrame(columns=["cell", "spliced", "unspliced", "velocity"])
        path = Path(self.folder, method, "velocity.h5ad")
        one = adata[:, found[gene]].copy()
        one.layers = {
            name: read_columns(path, name, [found[gene]]) for name in ("Ms", "Mu", "velocity")
        }
        return phase_table(one, 0).join(self.cells(method)[["x", "y"]])

    def expression(self) -> AnnData:
        return anndata.read_h5ad(Path(self.folder, "expression.h5ad"))
