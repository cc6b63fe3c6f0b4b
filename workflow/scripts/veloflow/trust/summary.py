"""The verdict as plain values."""

from typing import Any

from anndata import AnnData

from veloflow import fields


def verdict(adata: AnnData) -> dict[str, Any]:
    """What verdict.json holds: `trust`, `reasons`, `method`, `evidence` and `clusters`.

    `clusters` gives the mean confidence of each cell type, from 0 to 1.
    """
    stored = fields.require(adata, "verdict", "velocity")
    clusters = adata.obs["confidence"].groupby(fields.cell_types(adata), observed=True).mean()
    return {
        "trust": str(stored["trust"]),
        "reasons": [str(reason) for reason in stored["reasons"]],
        "method": str(fields.record(adata)["method"]),
        "evidence": {name: round(float(value), 4) for name, value in stored["evidence"].items()},
        "clusters": {name: round(float(value), 4) for name, value in clusters.items()},
    }
