"""Terminal states as published: the stable macrostates of CellRank's GPCCA."""

import os
import warnings
from importlib.util import find_spec

import numpy as np
from scipy import sparse

from veloflow.errors import InputError

MOST_CELLS_WITHOUT_SLEPC = 3000
# CellRank's default, then fewer for when a number splits a pair of complex eigenvalues.
_SCHUR_VECTORS = [20, 15, 10]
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

    for vectors in [macrostates] if macrostates else _SCHUR_VECTORS:
        estimator = GPCCA(PrecomputedKernel(transitions))
        try:
            method = "krylov" if sparse_solver else "brandts"
            estimator.compute_schur(min(vectors, cells - 2), method=method, verbose=False)
            count = int(macrostates or estimator.eigendecomposition["eigengap"] + 1)
            size = min(_CELLS_PER_STATE, max(1, cells // (4 * count)))
            estimator.compute_macrostates(count, n_cells=size)
            break
        except ValueError as error:
            cause = error
    else:
        raise InputError(
            f"CellRank's GPCCA failed ({cause}). Choose another number for `fates.macrostates`, "
            "or use the default method."
        )
    labels = estimator.macrostates
    stable = labels.cat.categories
    if len(stable) > 1:
        stable = estimator.coarse_T.columns[np.diag(estimator.coarse_T) >= _STABILITY]
    return [np.flatnonzero(labels == name) for name in stable]
