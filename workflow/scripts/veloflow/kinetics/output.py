"""What a trained model gives, collected from the device a block of cells at a time."""

from collections.abc import Callable, Collection, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from veloflow.kinetics.network import check_finite

type Model = dict[str, np.ndarray]
type Layers = dict[str, np.ndarray]


def blocks(shape: Sequence[int], device: torch.device) -> Iterator[slice]:
    """Runs of cells that stay in a processor's cache, or that fill a GPU's cores."""
    cells, genes = shape[0], shape[-1]
    size = max(32, (2**25 if device.type == "cuda" else 2**18) // genes)
    return (slice(first, min(first + size, cells)) for first in range(0, cells, size))


def collect(
    compute: Callable[[slice, Tensor, Tensor], dict[str, Tensor]],
    spliced: np.ndarray,
    unspliced: np.ndarray,
    wanted: Collection[str],
    device: torch.device,
) -> Layers:
    """Those wanted of the layers that `compute` makes from a block's rows and its two layers."""
    layers: Layers = {}
    for rows in blocks(spliced.shape, device):
        pair = (torch.as_tensor(layer[rows], device=device) for layer in (spliced, unspliced))
        for name, values in compute(rows, *pair).items():
            if name in wanted:
                check_finite(values.sum(), f"The {name} of cells {rows.start + 1} to {rows.stop}")
                if name not in layers:
                    layers[name] = np.empty(spliced.shape, np.float32)
                torch.from_numpy(layers[name][rows]).copy_(values)
    return layers
