"""Cell types from the module scores of marker genes."""

from collections.abc import Mapping, Sequence

import pandas as pd
from anndata import AnnData

from veloflow.gene_names import require_genes

# The defaults of Seurat's AddModuleScore, which the paper uses.
_CONTROLS_PER_BIN = 100
_BINS = 24
_LEAST_GENES_PER_BIN = 10


def module_scores(
    expression: AnnData, modules: Mapping[str, Sequence[str]], seed: int = 0
) -> pd.DataFrame:
    """Cells x modules: the mean of a module's genes, less that of genes expressed as highly."""
    from scanpy.tl import score_genes

    # Positions stand in for names, which may repeat. X is shared, not copied.
    scored = AnnData(expression.X)
    scores = {}
    for name, genes in modules.items():
        matches = require_genes(expression.var, genes, f"the markers of {name!r}")
        score_genes(
            scored,
            scored.var_names[matches["position"].unique()],
            ctrl_as_ref=False,
            ctrl_size=_CONTROLS_PER_BIN,
            n_bins=max(2, min(_BINS, scored.n_vars // _LEAST_GENES_PER_BIN)),
            random_state=seed,
        )
        scores[str(name)] = scored.obs["score"].to_numpy()
    return pd.DataFrame(scores, index=expression.obs_names)


def type_by_markers(
    expression: AnnData, markers: Mapping[str, Sequence[str]], seed: int = 0
) -> pd.Series:
    """For each cell, the type whose markers score highest in the log-normalised X."""
    return module_scores(expression, markers, seed).idxmax(axis=1).astype("category")
