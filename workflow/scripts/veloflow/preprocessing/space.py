"""The space in which neighbours are found, and how well samples mix in it."""

import numpy as np
import pandas as pd
from anndata import AnnData

from veloflow.errors import InputError, did_you_mean
from veloflow.threads import allowed_threads


def stored_key(adata: AnnData, name: str) -> str:
    """The key in `obsm` of coordinates that the user names, with or without `X_`."""
    key = name if name in adata.obsm else f"X_{name}"
    if key not in adata.obsm:
        raise InputError(f"The data has no coordinates {name!r}. {did_you_mean(key, adata.obsm)}")
    values = np.asarray(adata.obsm[key], float)
    if values.ndim != 2 or values.shape[1] < 2 or not np.isfinite(values).all():
        raise InputError(f"The coordinates {key!r} must be two or more numbers for every cell.")
    return key


def harmonised(adata: AnnData, seed: int) -> np.ndarray:
    if "sample" not in adata.obs or adata.obs["sample"].nunique() < 2:
        raise InputError(
            "`representation: harmony` needs a column `sample` with two or more values."
        )
    import harmonypy

    threads = allowed_threads()
    samples = adata.obs[["sample"]].astype(str)
    result = harmonypy.run_harmony(
        adata.obsm["X_pca"], samples, "sample", verbose=False, random_state=seed, ncores=threads
    )
    return np.asarray(result.Z_corr, np.float32)


def sample_mixing(samples: pd.Series, near: np.ndarray) -> np.ndarray:
    """Each cell's share of neighbours from other samples, over the share that chance gives."""
    codes = pd.factorize(samples, use_na_sentinel=False)[0]
    by_chance = 1 - np.bincount(codes)[codes] / len(codes)
    return (codes[near] != codes[:, None]).mean(axis=1) / by_chance  # type: ignore[no-any-return]
