"""`deepvelo`, as the DeepVelo package 0.2.8 trains it (Cui et al. 2024)."""

import logging
from collections.abc import Collection

import numpy as np
import torch
from scipy import sparse
from sklearn.decomposition import PCA
from torch import Tensor

from veloflow.errors import InputError
from veloflow.kinetics.network import Graph, GraphNetwork, check_finite, seeded
from veloflow.kinetics.objective import Continuity, Direction
from veloflow.kinetics.output import Layers, Model, blocks, collect
from veloflow.nearest import edge_matrix, nearest_others, sample_cells

log = logging.getLogger(__name__)
RATE_DECAY = 0.97
PCA_SAMPLE = 20_000


def _convolution(near: np.ndarray) -> sparse.csr_matrix:
    directed = edge_matrix(near) + sparse.identity(len(near), np.float32)
    joined = directed + directed.T
    scale = sparse.diags(np.asarray(joined.sum(axis=1)).ravel() ** -0.5)
    return (scale @ joined @ scale).tocsr()


def _working_type(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware multiplies it natively, which is several times faster."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32


class Trainer:
    """Full-batch gradients. The network's outputs b, c and a give v = b u + c s, v_u = a - b u."""

    def __init__(
        self,
        network: GraphNetwork,
        graph: Graph,
        continuity: Continuity,
        direction: Direction,
    ) -> None:
        self.network, self.graph = network, graph
        self.continuity, self.direction = continuity, direction
        self.counts = counts = direction.counts
        cells, _, genes = counts.shape
        self.blocks = list(blocks(cells, genes, counts.device))
        self.heads = network.biases[-1].numel() // genes
        self.states = [continuity.spliced.to(counts.dtype)]
        if self.heads == 3:
            self.states.append(counts[:, 0] - counts[:, 0].mean(dim=0))
        self.velocities = counts.new_empty(len(self.states), cells, genes)
        # Each block's output dropout is a random stretch of one long mask, since drawing millions
        # of numbers per epoch would take longer than all the rest.
        self.mask_size = self.blocks[0].stop * self.heads * genes
        self.masks = torch.nn.functional.dropout(
            counts.new_ones(2 * self.mask_size), network.dropout
        )

    def _mask(self, rows: slice, offset: int) -> Tensor:
        shape = torch.Size([rows.stop - rows.start, self.heads, self.counts.shape[2]])
        return self.masks[offset : offset + shape.numel()].view(shape)

    def accumulate_gradients(self, directed: bool) -> Tensor:
        """One epoch's gradients, in the parameters' `grad`. Returns the direction loss."""
        network, dtype = self.network, self.counts.dtype
        inputs = self.counts.flatten(1)
        entered = (inputs @ network.weights[0].detach().to(dtype)).float().requires_grad_()
        hidden = network.middle(self.graph, entered)
        offsets = torch.randint(self.mask_size, [len(self.blocks)]).tolist()
        with torch.no_grad():
            last = [part.to(dtype) for part in (hidden, network.weights[-1], network.biases[-1])]
            loss = self._forward(*last, offsets, directed)
            to_hidden = self._backward(*last[:2], offsets, directed)
        hidden.backward(to_hidden)
        assert entered.grad is not None
        network.weights[0].grad = (entered.grad.to(dtype).T @ inputs).T.float().contiguous()
        return loss

    def _forward(
        self, hidden: Tensor, weight: Tensor, bias: Tensor, offsets: list[int], directed: bool
    ) -> Tensor:
        for rows, offset in zip(self.blocks, offsets, strict=True):
            mask = self._mask(rows, offset)
            terms = torch.addmm(bias, hidden[rows], weight).view(mask.shape).mul_(mask)
            terms[:, :2] *= self.counts[rows]
            velocity = torch.add(terms[:, 0], terms[:, 1], out=self.velocities[0, rows])
            if self.heads == 3:
                torch.sub(terms[:, 2], terms[:, 0], out=self.velocities[1, rows])
            if directed:
                self.continuity.find_sides(rows, velocity.float())
                self.direction.observe(rows, velocity)
        return self.direction.conclude()[0] if directed else torch.zeros(())

    def _backward(
        self, hidden: Tensor, weight: Tensor, offsets: list[int], directed: bool
    ) -> Tensor:
        layers, cells, genes = self.velocities.shape
        # Every gradient below is in units of the continuity loss's factor on v.
        factor = 2 * genes**0.5 / (layers * cells * genes)
        weights = self.continuity.weights(-0.5, 0.5, weight.dtype)
        to_hidden = torch.empty_like(hidden)
        to_weight, to_bias = (
            torch.zeros_like(part[-1]) for part in (self.network.weights, self.network.biases)
        )
        for rows, offset in zip(self.blocks, offsets, strict=True):
            errors = [
                self.continuity.steps(rows, states, weights).add_(velocity[rows])
                for states, velocity in zip(self.states, self.velocities, strict=True)
            ]
            if directed:
                self.direction.add_gradient(rows, self.velocities[0, rows], errors[0], 1 / factor)
            if self.heads == 3:
                on_terms = torch.stack([errors[0] - errors[1], *errors], dim=1)
                on_terms[:, :2] *= self.counts[rows]
            else:
                on_terms = self.counts[rows] * errors[0][:, None]
            on_outputs = on_terms.mul_(self._mask(rows, offset)).flatten(1)
            torch.mm(on_outputs, weight.T, out=to_hidden[rows])
            to_weight += hidden[rows].T @ on_outputs
            to_bias += on_outputs.sum(dim=0)
        self.network.weights[-1].grad = to_weight * factor
        self.network.biases[-1].grad = to_bias * factor
        return to_hidden.float() * factor


def _stage(
    spliced: np.ndarray, unspliced: np.ndarray, order: np.ndarray, device: torch.device
) -> tuple[Tensor, Tensor]:
    """On the device and in the given order: both layers together, and the spliced one centred."""
    cells, genes = spliced.shape
    counts = torch.empty(cells, 2, genes, dtype=_working_type(device), device=device)
    centred = torch.empty(cells, genes, device=device)
    for rows in blocks(cells, genes, device):
        centred[rows] = torch.as_tensor(spliced[order[rows]])
        counts[rows, 0], counts[rows, 1] = torch.as_tensor(unspliced[order[rows]]), centred[rows]
    return counts, centred.sub_(centred.mean(dim=0))


def fit(
    spliced: np.ndarray,
    unspliced_counts: np.ndarray,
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
    cells, genes = spliced.shape
    pca = PCA(min(components, cells - 1, genes - 1), svd_solver="randomized", random_state=seed)
    points = pca.fit(spliced[sample_cells(cells, PCA_SAMPLE, seed)]).transform(spliced)
    near = nearest_others(points, max(candidates, graph_neighbours - 1))[1]
    # With neighbours close in memory, a block's candidates stay in the processor's cache.
    order = sparse.csgraph.reverse_cuthill_mckee(edge_matrix(near))
    renamed = np.argsort(order)[near[order]]
    counts, centred = _stage(spliced, unspliced_counts, order, device)
    with seeded(seed, device):
        network = GraphNetwork([2 * genes, hidden, hidden, (2 + unspliced) * genes], dropout)
        trainer = Trainer(
            network.to(device),
            Graph(_convolution(renamed[:, : graph_neighbours - 1]), device),
            Continuity(centred, torch.as_tensor(renamed[:, :candidates], device=device)),
            Direction(counts, spliced_weight, direction_weight),
        )
        optimiser = torch.optim.Adam(network.parameters(), learning_rate, amsgrad=True, fused=True)
        schedule = torch.optim.lr_scheduler.ExponentialLR(optimiser, RATE_DECAY)
        for epoch in range(1, epochs + 1):
            optimiser.zero_grad()
            directed = stop_direction_after is None or epoch <= stop_direction_after
            loss = trainer.accumulate_gradients(directed)
            if clip_gradient:
                torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            schedule.step()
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
    entered = torch.cat(
        [
            torch.as_tensor(np.hstack([unspliced[rows], spliced[rows]]), device=device)
            @ network.weights[0]
            for rows in blocks(cells, genes, device)
        ]
    )
    hidden = network.middle(Graph(_convolution(model["neighbours"]), device), entered)

    def kinetics(rows: slice, s: Tensor, u: Tensor) -> dict[str, Tensor]:
        outputs = torch.addmm(network.biases[-1], hidden[rows], network.weights[-1])
        b, c, *rest = outputs.split(genes, dim=1)
        layers = {"velocity": b * u + c * s, "beta": b, "gamma": -c}
        if rest:
            layers |= {"alpha": rest[0], "velocity_unspliced": rest[0] - b * u}
        return layers

    return collect(kinetics, spliced, unspliced, wanted, device)
