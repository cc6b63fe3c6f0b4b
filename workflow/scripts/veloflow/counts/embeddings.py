"""Coordinates under the names that scanpy gives them."""

import logging
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

logger = logging.getLogger(__name__)

_COORDINATE = re.compile(
    r"(.*(?:umap|t.?sne|harmony|pca?|scvi|scanvi|integrated|mnn|latent))[ _.-]?(\d+|[xy])", re.I
)


def standard_name(name: str) -> str:
    """`UMAP`, `X_UMAP` and Seurat's `umap_cell_embeddings` are all `X_umap`."""
    bare = re.sub(r"^x_|_cell_embeddings$", "", name.lower())
    bare = {"pc": "pca", "t-sne": "tsne", "t_sne": "tsne", "t.sne": "tsne"}.get(bare, bare)
    return f"X_{bare}" if bare in ("umap", "tsne", "pca", "harmony") else name


def usable(obsm: Mapping[str, Any], source: object) -> dict[str, np.ndarray]:
    """The numeric arrays of `obsm` that place every cell."""
    kept = {}
    for name, values in obsm.items():
        if not isinstance(values, np.ndarray) or values.ndim != 2 or values.dtype.kind not in "fiu":
            continue
        if np.isfinite(values).all():
            kept[name if standard_name(name) in obsm else standard_name(name)] = values
        else:
            logger.warning("%s: %r is left out, since it does not place every cell", source, name)
    return kept


def coordinate_columns(table: pd.DataFrame) -> dict[str, list[str]]:
    """Columns such as UMAP_1 and UMAP_2 in their order, by the name of their embedding."""
    axes: dict[str, dict[int, str]] = {}
    for column in table.columns:
        if match := _COORDINATE.fullmatch(str(column)):
            name = standard_name(match[1])
            axis = int(match[2]) if match[2].isdecimal() else "xy".index(match[2].lower())
            axes.setdefault(name if name.startswith("X_") else f"X_{name}", {})[axis] = column
    return {name: [on[i] for i in sorted(on)] for name, on in axes.items() if len(on) > 1}
