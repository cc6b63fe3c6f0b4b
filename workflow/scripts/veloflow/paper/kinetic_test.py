"""Which genes have other kinetics in some cell type, by scVelo's likelihood ratio test."""

import numpy as np
import pandas as pd
import scvelo
from anndata import AnnData

from veloflow import fields


def kinetic_test(adata: AnnData, *, genes: int, seed: int = 0) -> pd.DataFrame:
    """gene, several_kinetics and cell_types, for a random draw of scVelo's velocity genes.

    `adata` is preprocessed. Genes that the dynamical model cannot fit are left out.
    """
    scvelo.tl.velocity(adata, mode="deterministic")
    passing = adata.var_names[adata.var.get("velocity_genes", np.ones(adata.n_vars, bool))]
    drawn = adata[:, np.sort(np.random.default_rng(seed).permutation(passing)[:genes])].copy()
    scvelo.tl.recover_dynamics(drawn, var_names="all", n_jobs=1, show_progress_bar=False)
    fitted = drawn.var_names[drawn.var["fit_alpha"].notna()]
    groups = fields.cell_types(adata).name
    scvelo.tl.differential_kinetic_test(drawn, var_names=list(fitted), groupby=groups)
    types = drawn.var.loc[fitted, "fit_diff_kinetics"].fillna("").to_numpy(str)
    return pd.DataFrame({"gene": fitted, "several_kinetics": types != "", "cell_types": types})
