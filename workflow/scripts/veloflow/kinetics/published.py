"""`deepvelo`, as the DeepVelo package 0.2.8 trains it (Cui et al. 2024)."""

import logging
from collections.abc import Collection

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from veloflow.components import principal_components
from veloflow.errors import InputError
from veloflow.kinetics.gradients import Trainer
from veloflow.kinetics.network import Graph, GraphNetwork, check_finite, seeded
from veloflow.kinetics.objective import Continuity, Direction
from veloflow.kinetics.optimiser import Adam
from veloflow.kinetics.output import Layers, Model, blocks, collect
from veloflow.kinetics.slabs import cut_slabs
from veloflow.nearest import edge_matrix, nearest_others

log = logging.getLogger(__name__)
RATE_DECAY = 0.97


def _convolution(near: np.ndarray) -> sparse.csr_matrix:
    directed = edge_matrix(near) + sparse.identity(len(near), np.float32)
    joined = directed + directed.T
    scale = sparse.diags(np.asarray(joined.sum(axis=1)).ravel() ** -0.5)
    return (scale @ joined @ scale).tocsr()


def fit(
    spliced: np.ndarray,
    smoothed_unspliced: np.ndarray,
    *,
    spliced_weight: float,
    epochs: int = 100,
    learning_rate: float = 0.001,
    hidden: int = 64,
    dropout: float = 0.2,
    components: int = 30,
    graph_neighbours: int = 20,
    candidates: int = 29,
    direction_weight: float = 18.0,
    stop_direction_after: int | None = None,
    clip_gradient: bool = False,
    unspliced: bool = False,
    seed: int = 0,
    device: torch.device,
) -> Model:
    """Train on the smoothed layers. config/README.md explains the settings."""
    genes = spliced.shape[1]
    points = principal_components(spliced, components, seed)
    near = nearest_others(points, max(candidates, graph_neighbours - 1))[1]
    # With neighbours close in memory, a block's candidates stay in the processor's cache.
    order = sparse.csgraph.reverse_cuthill_mckee(edge_matrix(near))
    places = np.argsort(order)
    renamed = places[near[order]]
    slabs = cut_slabs(spliced, smoothed_unspliced, places, 1 + unspliced, device)
    if len(slabs) > 1:
        log.info("The data does not fit on the GPU, so it is sent in %d parts", len(slabs))
    with seeded(seed, device):
        network = GraphNetwork([2 * genes, hidden, hidden, (2 + unspliced) * genes], dropout)
        trainer = Trainer(
            network.to(device),
            Graph(_convolution(renamed[:, : graph_neighbours - 1]), device),
            slabs,
            Continuity(torch.as_tensor(renamed[:, :candidates], device=device)),
            Direction(genes, spliced_weight, direction_weight, device),
        )
        optimiser = Adam(network, amsgrad=True)
        for epoch in range(1, epochs + 1):
            directed = stop_direction_after is None or epoch <= stop_direction_after
            loss = trainer.accumulate_gradients(directed)
            if clip_gradient:
                torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step(learning_rate * RATE_DECAY ** (epoch - 1))
            check_finite(loss + network.biases[-1].sum(), f"The loss at epoch {epoch}")
            if epoch % 10 == 0:
                log.info("Epoch %d of %d: direction loss %.4f", epoch, epochs, loss.item())
    return network.arrays() | {"neighbours": near[:, : graph_neighbours - 1].astype(np.int32)}


def predict(
    model: Model,
    spliced: np.ndarray,
    unspliced: np.ndarray,
    wanted: Collection[str],
    device: torch.device,
) -> Layers:
    """Of `velocity`, `beta`, `gamma` and, if trained, `velocity_unspliced` and `alpha`."""
    cells, genes = spliced.shape
    if len(model["neighbours"]) != cells:
        raise InputError("A `deepvelo` model needs all the cells that it was trained on.")
    network = GraphNetwork.from_arrays(model).to(device)
    entered = torch.zeros(cells, network.weights[0].shape[1], device=device)
    for layer, weights in zip((unspliced, spliced), network.weights[0].split(genes), strict=True):
        for rows in blocks(spliced.shape, device):
            entered[rows].addmm_(torch.as_tensor(layer[rows], device=device), weights)
    hidden = network.middle(Graph(_convolution(model["neighbours"]), device), entered)

    def kinetics(rows: slice, s: Tensor, u: Tensor) -> dict[str, Tensor]:
        outputs = torch.addmm(network.biases[-1], hidden[rows], network.weights[-1])
        b, c, *rest = outputs.split(genes, dim=1)
        layers = {"velocity": b * u + c * s, "beta": b, "gamma": -c}
        if rest:
            layers |= {"alpha": rest[0], "velocity_unspliced": rest[0] - b * u}
        return layers

    return collect(kinetics, spliced, unspliced, wanted, device)
