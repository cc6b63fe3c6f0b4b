"""The layers that `deepvelo` trains on: on the device if they fit, or else sent there in slabs.

A slab holds all cells and some genes, since a cell's neighbours may lie anywhere among the cells.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from veloflow.kinetics.output import blocks

# A power of two, since page-locked memory is handed out in such sizes.
SLAB_VALUES = 2**27
# The rest is for the hidden layers, the graph and a block's intermediate values.
SHARE_OF_FREE_MEMORY = 0.7


@dataclass(frozen=True)
class Slab:
    genes: slice
    counts: Tensor  # cells x 2 x genes, unspliced first
    centred: Tensor  # the spliced layer in full precision, less each gene's mean
    states: list[Tensor]  # the centred layers that have a velocity, spliced first
    velocities: Tensor  # states x cells x genes


def working_type(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware multiplies it natively, which is several times faster."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32


def fits(size: int, device: torch.device) -> bool:
    if device.type != "cuda":
        return True
    torch.cuda.empty_cache()
    return size < SHARE_OF_FREE_MEMORY * torch.cuda.mem_get_info(device)[0]


def cut_slabs(
    spliced: np.ndarray,
    unspliced: np.ndarray,
    places: np.ndarray,
    states: int,
    device: torch.device,
) -> list[Slab]:
    """Each cell goes to the row that `places` gives it. `states` is 2 to train v_u as well."""
    (cells, genes), dtype = spliced.shape, working_type(device)
    resident = fits(cells * genes * (4 + dtype.itemsize * (2 + 2 * states)), device)
    width = genes if resident else max(1, SLAB_VALUES // cells)
    rows_of = torch.as_tensor(places, device=device)

    def parked(values: Tensor) -> Tensor:
        return values if resident else values.to("cpu", non_blocking=True)

    slabs = []
    for first in range(0, genes, width):
        some = slice(first, min(first + width, genes))
        centred = torch.empty(cells, some.stop - first, device=device)
        counts = centred.new_empty(cells, 2, some.stop - first, dtype=dtype)
        for rows in blocks(centred.shape, device):
            u, s = (
                torch.as_tensor(part[rows, some], device=device) for part in (unspliced, spliced)
            )
            centred[rows_of[rows]] = s.float()
            counts[rows_of[rows]] = torch.stack([u, s], dim=1).to(dtype)
        centred -= centred.mean(dim=0)
        moving = [centred.to(dtype)]
        if states == 2:
            moving.append(counts[:, 0] - counts[:, 0].mean(dim=0))
        velocities = counts.new_empty(states, *centred.shape)
        parts = parked(counts), parked(centred), [*map(parked, moving)], parked(velocities)
        slabs.append(Slab(some, *parts))
    return slabs
