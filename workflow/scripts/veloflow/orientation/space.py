"""A few dozen coordinates in which spliced and unspliced counts can be compared directly."""

from dataclasses import dataclass

import numpy as np

from veloflow.components import leading_components

LEAST_WEIGHT = 0.05


@dataclass(frozen=True)
class GeneSpace:
    """Principal axes of the spliced layer. The first index of a pair is spliced, then unspliced.

    Genes are standardised, and weighted by how well their two layers correlate. Both layers are
    projected on the same axes, so a cell's unspliced point lies ahead of its spliced point.
    """

    mean: np.ndarray  # 2 x genes
    spread: np.ndarray  # 2 x genes
    correlation: np.ndarray  # genes
    axes: np.ndarray  # genes x coordinates, with the weights in them
    loadings: np.ndarray  # 2 x coordinates x genes: from spliced coordinates to standardised genes

    @classmethod
    def fit(cls, spliced: np.ndarray, unspliced: np.ndarray, coordinates: int) -> "GeneSpace":
        layers = np.stack([spliced, unspliced])
        mean = layers.mean(axis=1, dtype=np.float64).astype(np.float32)
        layers -= mean[:, None]
        cells = len(spliced)
        spread = np.sqrt(np.einsum("lcg,lcg->lg", layers, layers) / cells).clip(1e-6)
        layers /= spread[:, None]
        correlation = np.einsum("cg,cg->g", *layers) / cells
        weight = correlation.clip(LEAST_WEIGHT)
        scores, size, axes = leading_components(layers[0] * weight, coordinates, seed=0, rounds=3)
        loadings = (scores / size.clip(1e-4 * size[0])).T @ layers
        # A total variance of one keeps every later setting free of the number of genes.
        radius = np.linalg.norm(size) / np.float32(np.sqrt(cells))
        return cls(mean, spread, correlation, axes * weight[:, None] / radius, loadings * radius)

    def project(
        self, values: np.ndarray, layer: int, genes: np.ndarray | bool = True
    ) -> np.ndarray:
        """Coordinates of one layer, or the part of them that comes from a mask of genes."""
        axes = self.axes * (genes / self.spread[layer])[:, None]
        return values @ axes - self.mean[layer] @ axes  # type: ignore[no-any-return]
