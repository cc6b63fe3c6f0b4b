"""Terminal states as published: the stable macrostates of CellRank's GPCCA."""

import os
import warnings
from importlib.util import find_spec

import numpy as np
from scipy import sparse

from veloflow.errors import InputError

MOST_CELLS_WITHOUT_SLEPC = 3000
_SCHUR_VECTORS = 20
_STABILITY = 0.96
_CELLS_PER_STATE = 30


def stable_macrostates(transitions: sparse.csr_matrix, macrostates: int | None) -> list[np.ndarray]:
    """The cells of each. Without a number of macrostates, the eigengap gives it."""
    cells = transitions.shape[0]
    sparse_solver = find_spec("slepc4py") is not None
    if not sparse_solver and cells > MOST_CELLS_WITHOUT_SLEPC:
        raise InputError(
            f"Without SLEPc, `fates.method: gpcca` would make a dense matrix of {cells} x {cells} "
            f"cells; the limit is {MOST_CELLS_WITHOUT_SLEPC}. Install slepc4py, or use the default "
            "method, which does not need it."
        )
    # Otherwise importing PETSc makes OpenMPI listen on every network interface.
    os.environ.setdefault("OMPI_MCA_btl", "self")
    # Importing pyGPCCA changes the warning filters of the whole process.
    with warnings.catch_warnings():
        from cellrank.estimators import GPCCA
        from cellrank.kernels import PrecomputedKernel

    estimator = GPCCA(PrecomputedKernel(transitions))
    try:
        estimator.compute_schur(
            macrostates or min(_SCHUR_VECTORS, cells - 2),
            method="krylov" if sparse_solver else "brandts",
            verbose=False,
        )
        count = macrostates or estimator.eigendecomposition["eigengap"] + 1
        estimator.compute_macrostates(
            int(count), n_cells=min(_CELLS_PER_STATE, max(1, cells // (4 * count)))
        )
    except ValueError as error:
        raise InputError(
            f"CellRank's GPCCA failed ({error}). Choose another number for `fates.macrostates`, "
            "or use the default method."
        ) from error
    labels = estimator.macrostates
    stable = labels.cat.categories
    if len(stable) > 1:
        stable = estimator.coarse_T.columns[np.diag(estimator.coarse_T) >= _STABILITY]
    return [np.flatnonzero(labels == name) for name in stable]
