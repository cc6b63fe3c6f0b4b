"""`deepvelo_oriented`: continuity towards the neighbours that the counts show to lie ahead."""

import logging
import math
from collections.abc import Collection

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from veloflow.kinetics.network import Graph, GraphNetwork, check_finite, seeded
from veloflow.kinetics.optimiser import Adam
from veloflow.kinetics.output import Layers, Model, blocks, collect
from veloflow.nearest import averaging
from veloflow.orientation import Evidence
from veloflow.orientation.flow import LEAST_SPEED
from veloflow.orientation.genes import base_rates

log = logging.getLogger(__name__)
# The layers are smoothed already, so a convolution takes only this share from the neighbours.
NEIGHBOUR_SHARE = 0.2
# How far a cell's rates may stray from its gene's, as a factor.
RATE_RANGE = 1000.0
SPEED_WEIGHT = 0.3
WARM_UP = 0.1


def _convolution(graph: sparse.csr_matrix, device: torch.device) -> Graph:
    matrix = averaging(graph)
    matrix.data *= NEIGHBOUR_SHARE
    matrix.setdiag(matrix.diagonal() + (1 - NEIGHBOUR_SHARE))
    return Graph(matrix, device)


def _encoder(evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
    """Weights and offsets from each layer to inputs. Weak axes are raised, but not to the full."""
    space = evidence.space
    spread = evidence.flow.points.std(axis=0).clip(1e-6)
    weights = space.axes / np.sqrt(spread * spread.mean()) / space.spread[:, :, None]
    return weights, -np.einsum("lg,lgd->ld", space.mean, weights)


def _features(model: Model, layers: tuple[np.ndarray, np.ndarray], device: torch.device) -> Tensor:
    weights, offsets = (torch.tensor(model[key], device=device) for key in ("encoder", "offsets"))
    features = torch.empty(len(layers[0]), *offsets.shape, device=device)
    for rows in blocks(layers[0].shape, device):
        for n, layer in enumerate(layers):
            features[rows, n] = torch.as_tensor(layer[rows], device=device) @ weights[n]
    return (features + offsets).flatten(1)


def _steps(output: Tensor) -> Tensor:
    """The network gives a direction and a speed apart, so that slow cells learn theirs too."""
    return output[:, :-1] * output[:, -1:].clamp(min=LEAST_SPEED)


def fit(
    evidence: Evidence,
    *,
    epochs: int = 100,
    learning_rate: float = 0.01,
    hidden: int = 128,
    seed: int = 0,
    device: torch.device,
) -> Model:
    """Train on the sampled cells. The model then serves all cells."""
    flow = evidence.flow
    model = dict(zip(("encoder", "offsets"), _encoder(evidence), strict=True))
    features = _features(model, (evidence.spliced, evidence.unspliced), device)
    graph = _convolution(flow.graph, device)
    ahead = torch.as_tensor(evidence.smooth_directions, device=device)
    speeds = torch.as_tensor(evidence.speeds, device=device)
    with seeded(seed, device):
        network = GraphNetwork([features.shape[1], hidden, hidden, ahead.shape[1] + 1]).to(device)
    torch.nn.init.zeros_(network.weights[-1])
    optimiser = Adam(network)
    for epoch in range(1, epochs + 1):
        output = network(graph, features)
        loss = (output[:, :-1] - ahead).square().sum(dim=1).mean()
        loss = loss + SPEED_WEIGHT * (output[:, -1] - speeds).square().mean()
        loss.backward()
        done = epoch / (epochs + 1)
        optimiser.step(learning_rate * min(done / WARM_UP, math.cos(done * math.pi / 2) ** 2))
        if epoch % 25 == 0 or epoch == epochs:
            check_finite(loss, f"The loss at epoch {epoch}")
            log.info("Epoch %d of %d: loss %.4f", epoch, epochs, loss.item())

    # One unit of time takes a cell of average speed to its average neighbour ahead.
    stride = np.abs(flow.along_edges(evidence.smooth_directions)).mean() / evidence.speeds.mean()
    with torch.no_grad():
        velocities = stride * _steps(network(graph, features)).cpu().numpy()
    model["decoder"] = stride * evidence.space.loadings * evidence.space.spread[:, None]
    model["base_rates"] = base_rates(evidence, velocities)
    return model | network.arrays()


def predict(
    model: Model,
    spliced: np.ndarray,
    unspliced: np.ndarray,
    graph: sparse.csr_matrix,
    wanted: Collection[str],
    device: torch.device,
) -> Layers:
    """Of `velocity`, `velocity_unspliced`, `alpha`, `beta` and `gamma`, those wanted."""
    network = GraphNetwork.from_arrays(model).to(device)
    features = _features(model, (spliced, unspliced), device)
    steps = _steps(network(_convolution(graph, device), features))
    decoder, base = (torch.tensor(model[key], device=device) for key in ("decoder", "base_rates"))

    def kinetics(rows: slice, s: Tensor, u: Tensor) -> dict[str, Tensor]:
        # Splicing is raised and decay lowered by the one factor f at which made f - lost / f is
        # the network's step. So the rates stay positive, and near the gene's where those suffice.
        step, made, lost = steps[rows] @ decoder[0], base[0] * u, base[1] * s
        sum_of_both = torch.addcmul(step.square(), made, lost, value=4).sqrt_()
        rising = (sum_of_both + step).div_(2 * made + 1e-20)
        falling = (2 * lost).div_(sum_of_both - step + 1e-20)
        factor = torch.where(step > 0, rising, falling).clamp_(1 / RATE_RANGE, RATE_RANGE)
        spliced_now = made * factor
        layers = {"velocity": spliced_now - lost / factor}
        if set(wanted) != {"velocity"}:
            alpha = torch.addmm(spliced_now, steps[rows], decoder[1]).relu_()
            layers |= {"alpha": alpha, "beta": base[0] * factor, "gamma": base[1] / factor}
            layers["velocity_unspliced"] = alpha - spliced_now
        return layers

    return collect(kinetics, spliced, unspliced, wanted, device)
