"""Cells laid out by their kinetic rates in place of their expression."""

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy.stats import rankdata

from veloflow import fields
from veloflow.components import principal_components
from veloflow.kinetics.models import rates
from veloflow.preprocessing.layout import Landmarks


def rate_map(adata: AnnData, seed: int = 0) -> pd.DataFrame:
    """cell, x, y and cell_type: a UMAP of the splicing and degradation rates of all genes.

    Each rate is ranked across the cells, so that a few very large ones do not decide the layout.
    """
    both = np.hstack([*rates(adata, ["beta", "gamma"], device="cpu").values()])
    both = rankdata(both, axis=0).astype(np.float32)
    points = principal_components(both, 30, seed)
    x, y = Landmarks(points, 30, seed).umap().T
    types = fields.cell_types(adata).array
    return pd.DataFrame({"cell": adata.obs_names, "x": x, "y": y, "cell_type": types})
