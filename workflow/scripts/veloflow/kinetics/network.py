"""The graph convolutional network that both DeepVelo methods train, on any device."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, Literal

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from veloflow.errors import InputError

type Device = Literal["auto", "cpu", "cuda"]


def choose_device(name: Device) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError(
            f"`device: cuda` is set, but PyTorch {torch.__version__} finds no CUDA device. "
            "Run on a GPU node with a CUDA build of PyTorch, or set `device: auto`."
        )
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed torch for a block, and leave the caller's random state as it was."""
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.manual_seed(seed)
        yield


def check_finite(values: Tensor, what: str) -> None:
    if not values.isfinite().all():
        raise InputError(
            f"{what} is not finite. Check the counts for extreme values, or lower `learning_rate`."
        )


def weighted_rows(values: Tensor, rows: Tensor, weights: Tensor, starts: Tensor | None) -> Tensor:
    """A sparse matrix times `values`. This is torch's fastest such product, at any precision."""
    return nn.functional.embedding_bag(rows, values, starts, mode="sum", per_sample_weights=weights)


class Graph:
    """A cells x cells matrix on a device, to multiply dense tensors by."""

    def __init__(self, matrix: sparse.csr_matrix, device: torch.device) -> None:
        self.matrix, self.device = matrix, device
        self.rows, self.starts = (
            torch.as_tensor(part, device=device) for part in (matrix.indices, matrix.indptr[:-1])
        )
        self.weights = torch.as_tensor(matrix.data, dtype=torch.float32, device=device)
        self._transposed: Graph | None = None

    def transposed(self) -> "Graph":
        self._transposed = self._transposed or Graph(self.matrix.T.tocsr(), self.device)
        return self._transposed

    def __matmul__(self, values: Tensor) -> Tensor:
        return _Propagate.apply(values, self)  # type: ignore[no-any-return]


class _Propagate(torch.autograd.Function):
    """Its gradient uses the stored transpose, where autograd would sort the edges each time."""

    @staticmethod
    def forward(ctx: Any, values: Tensor, graph: Graph) -> Tensor:
        ctx.graph = graph
        return weighted_rows(values.detach(), graph.rows, graph.weights, graph.starts)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:  # type: ignore[override]
        return ctx.graph.transposed() @ gradient.contiguous(), None


class GraphNetwork(nn.Module):
    """Graph convolutions (Kipf and Welling), with ReLU and dropout between them.

    The first and last layers can be thousands of genes wide, so callers may apply those two in
    blocks of cells, around `middle`.
    """

    def __init__(self, widths: Sequence[int], dropout: float = 0.0) -> None:
        super().__init__()
        self.dropout = dropout
        self.weights = nn.ParameterList(
            nn.init.xavier_uniform_(torch.empty(shape)) for shape in pairwise(widths)
        )
        self.biases = nn.ParameterList(torch.zeros(width) for width in widths[1:])

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> "GraphNetwork":
        state = {k: torch.tensor(v) for k, v in arrays.items() if k.startswith(("weights", "bias"))}
        shapes = [state[f"weights.{n}"].shape for n in range(len(state) // 2)]
        with torch.device("meta"):
            network = cls([shapes[0][0], *(shape[1] for shape in shapes)])
        network.load_state_dict(state, assign=True)
        return network.eval().requires_grad_(False)

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: values.cpu().numpy() for name, values in self.state_dict().items()}

    def middle(self, graph: Graph, entered: Tensor) -> Tensor:
        """From the input times the first weights to what the last weights multiply."""
        hidden = graph @ entered
        for layer in range(len(self.weights) - 1):
            if layer:
                hidden = hidden @ self.weights[layer]
            hidden = (hidden + self.biases[layer]).relu()
            hidden = graph @ nn.functional.dropout(hidden, self.dropout, self.training)
        return hidden

    def forward(self, graph: Graph, features: Tensor) -> Tensor:
        hidden = self.middle(graph, features @ self.weights[0])
        return torch.addmm(self.biases[-1], hidden, self.weights[-1])
