"""Everything that a report shows, from an AnnData or from the workflow's files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import h5py
import numpy as np
import pandas as pd
from anndata import AnnData
from anndata.io import read_elem, sparse_dataset

from veloflow import fields
from veloflow.figures.style import Colours, palette
from veloflow.figures.tables import cell_table, shuffled, type_colours
from veloflow.files import PathLike

LAYERS = ("Ms", "Mu", "velocity")
MOST_GROUPS = 60
_SAMPLE, _SAMPLE_PER_TYPE = 4000, 40


@dataclass
class Results:
    name: str
    adata: AnnData  # its layers are not used
    sample: AnnData  # the cells of `sample_rows`, with LAYERS and, if known, all genes in `raw`
    tables: Mapping[str, pd.DataFrame]  # by the stem of the workflow's file; absent = not run
    genes: Sequence[str] = ()
    other_methods: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # cell tables
    read_samples: Sequence[Mapping[str, Any]] = ()
    left_out: Mapping[str, str] = field(default_factory=dict)  # why a table is absent
    settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def record(self) -> dict[str, Any]:
        return fields.record(self.adata)

    @property
    def trust(self) -> str:
        return fields.trust(self.adata)

    def why_absent(self, table: str) -> str:
        stage = "enrichment" if table.endswith("enrichment") else table
        return self.left_out.get(table, f"This stage was left out. veloflow.{stage} runs it.")

    @cached_property
    def cells(self) -> pd.DataFrame:
        """The cell table. Samples past the MOST_GROUPS largest go by one name."""
        cells = cell_table(self.adata)
        if "sample" in cells:
            names = cells["sample"].astype(str)
            cells["sample"] = names.where(_among_largest(names), "other samples")
        return cells

    @cached_property
    def charted(self) -> pd.DataFrame:
        """The cells of the MOST_GROUPS largest types, for charts with a row per type."""
        cells = self.cells[_among_largest(self.cells["cell_type"])]
        return cells.assign(cell_type=cells["cell_type"].cat.remove_unused_categories())

    @cached_property
    def colours(self) -> Colours:
        return type_colours(self.adata)

    @cached_property
    def path_colours(self) -> Colours:
        """For lineages, trajectories and branches. One named after a cell type has its colour."""
        names = [
            name
            for table in self.tables.values()
            for column in table.columns.intersection(["trajectory", "lineage", "branch"])
            for name in table[column].dropna().unique()
        ]
        return palette([*self.fates.columns, *names], self.colours)

    def per_cell(self, table: str, group: str, value: str) -> pd.DataFrame:
        """A long table as cells x groups, NaN where a cell has no row."""
        return pd.DataFrame(
            {
                name: rows.set_index("cell")[value].reindex(self.adata.obs_names)
                for name, rows in self.tables[table].groupby(group, observed=True, sort=False)
            },
            index=self.adata.obs_names,
        )

    @cached_property
    def fates(self) -> pd.DataFrame:
        """Cells x lineages."""
        if "fates" in self.tables:
            return self.per_cell("fates", "lineage", "probability")
        lineages = list(self.record.get("fates", {}).get("lineages", []))
        values = self.adata.obsm["fate_probabilities"] if lineages else None
        return pd.DataFrame(values, self.adata.obs_names, lineages)


def _among_largest(names: pd.Series) -> pd.Series:
    return names.isin(names.value_counts().index[:MOST_GROUPS])


def sample_rows(adata: AnnData) -> np.ndarray:
    """The cells that stand for all in the figures of single genes, rare types among them."""
    types = shuffled(fields.cell_types(adata).reset_index(drop=True).to_frame("type"), adata.n_obs)
    some_of_each = types.groupby("type", observed=True).head(_SAMPLE_PER_TYPE)
    return np.union1d(types.index[:_SAMPLE], some_of_each.index)


def read_sample(adata: AnnData, velocity: PathLike, expression: PathLike) -> AnnData:
    """`Results.sample`, read without loading any whole matrix."""
    rows = sample_rows(adata)
    with h5py.File(velocity) as file:
        layers = {name: file["layers"][name][rows] for name in LAYERS}
    sample = AnnData(
        obs=adata.obs.iloc[rows],
        var=adata.var,
        layers=layers,
        uns={"veloflow": fields.record(adata)},
    )
    with h5py.File(expression) as file:
        counts = sparse_dataset(file["X"])[rows]
        sample.raw = AnnData(counts, obs=sample.obs[[]], var=read_elem(file["var"]))
    return sample
