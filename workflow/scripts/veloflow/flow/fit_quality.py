"""The DeepVelo paper's measures of how well each cell and gene is fitted, and its gene filter."""

from dataclasses import dataclass

import numpy as np
from anndata import AnnData

from veloflow import fields
from veloflow.flow import kernels
from veloflow.nearest import sample_cells

SAMPLE = 20_000
FEWEST_GENES = 10


def spliced_weight(adata: AnnData) -> float:
    """The paper's k: the more of the counts are spliced, the more their correlation weighs."""
    share = 1 - fields.unspliced_share(adata)
    return 0.5 if share < 0.7 else 0.75 if share < 0.85 else 1.0


@dataclass(frozen=True)
class FitQuality:
    cell_continuity: np.ndarray
    gene_continuity: np.ndarray
    gene_correlation: np.ndarray


def fit_quality(adata: AnnData, cosines: np.ndarray) -> FitQuality:
    """`cosines` says, for each neighbour, whether it lies ahead."""
    spliced, velocity = adata.layers["Ms"], adata.layers["velocity"]
    per_cell, per_gene = kernels.continuity(
        spliced, velocity, fields.neighbours(adata), cosines > 0
    )
    correlation = kernels.correlation(velocity, spliced, adata.layers["Mu"], spliced_weight(adata))
    return FitQuality(per_cell, per_gene, correlation)


def steady_state_fit(spliced: np.ndarray, unspliced: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """scVelo's ratio of u to s in each gene's highest cells, and its r2 over all cells."""
    height = sum(layer / layer.max(axis=0).clip(1e-3) for layer in (spliced, unspliced))
    highest = spliced * (height >= np.percentile(height, 95, axis=0))
    ratio = (highest * unspliced).sum(axis=0) / (highest * highest).sum(axis=0).clip(1e-12)
    residual = ((unspliced - ratio * spliced) ** 2).mean(axis=0)
    return ratio, 1 - residual / unspliced.var(axis=0).clip(1e-12)


def published_velocity_genes(adata: AnnData) -> np.ndarray:
    """Genes that pass the steady-state fit but not perfectly, and that the network fits."""
    spliced, velocity = adata.layers["Ms"], adata.layers["velocity"]
    cells = sample_cells(adata.n_obs, SAMPLE, seed=0)
    ratio, r2 = steady_state_fit(spliced[cells], adata.layers["Mu"][cells])
    steady = (r2 > 0.01) & (ratio > 0.01)
    every_gene = np.ones(adata.n_vars, bool)
    cosines = kernels.step_cosines(spliced, velocity, fields.neighbours(adata), every_gene)
    quality = fit_quality(adata, cosines)
    fitted = quality.gene_continuity > np.quantile(quality.gene_continuity, 0.05)
    strict = steady & (r2 < 0.95) & fitted & (quality.gene_correlation > 0)
    # Nearly noise-free or tiny data can fail the paper's filter as a whole.
    return next((genes for genes in (strict, steady) if genes.sum() >= FEWEST_GENES), every_gene)
