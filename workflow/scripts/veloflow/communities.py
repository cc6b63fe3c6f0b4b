"""Clusters of a weighted graph, by igraph."""

import random
from typing import Literal

import numpy as np
from scipy import sparse


def communities(
    weights: sparse.spmatrix, method: Literal["leiden", "louvain"], resolution: float, seed: int
) -> np.ndarray:
    """A number for each cell, from a symmetric matrix."""
    import igraph

    edges = sparse.triu(weights).tocoo()
    graph = igraph.Graph(edges.shape[0], np.column_stack(edges.coords))
    igraph.set_random_number_generator(random.Random(seed))
    try:
        if method == "leiden":
            found = graph.community_leiden("modularity", edges.data.tolist(), resolution)
        else:
            found = graph.community_multilevel(edges.data.tolist(), resolution=resolution)
    finally:
        igraph.set_random_number_generator(random)
    return np.array(found.membership)
