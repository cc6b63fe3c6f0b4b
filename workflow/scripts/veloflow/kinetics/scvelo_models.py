"""scVelo's three models."""

import warnings

import numba
import numpy as np
from anndata import AnnData

MODES = {
    "scvelo_steady_state": "deterministic",
    "scvelo_stochastic": "stochastic",
    "scvelo_dynamical": "dynamical",
}


def fit(adata: AnnData, method: str, *, min_r2: float = 0.01, max_iter: int = 10) -> None:
    """Writes what scVelo writes. Genes that it cannot fit get a velocity of 0."""
    # scVelo warns of its own use of deprecated functions, which a user cannot act on.
    with warnings.catch_warnings(action="ignore"):
        import scvelo

        if method == "scvelo_dynamical":
            scvelo.tl.recover_dynamics(
                adata, max_iter=max_iter, n_jobs=numba.get_num_threads(), show_progress_bar=False
            )
        scvelo.tl.velocity(adata, mode=MODES[method], min_r2=min_r2, use_highly_variable=False)
    velocity = np.ascontiguousarray(adata.layers["velocity"], np.float32)
    fitted = np.isfinite(velocity).all(axis=0)
    velocity[:, ~fitted] = 0
    adata.layers["velocity"] = velocity
    # scVelo leaves the column out when every gene passes.
    adata.var["velocity_genes"] = fitted & np.asarray(adata.var.get("velocity_genes", True), bool)
