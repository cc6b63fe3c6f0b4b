"""DeepVelo's published loss and its gradient, a block of cells at a time.

Autograd would keep several cells x genes tensors, and pass over each several times. Written out,
the gradient needs one sparse product and a few sums per gene.
"""

import warnings

import torch
from torch import Tensor

from veloflow.kinetics.network import weighted_rows

EPSILON = 1e-9


class Continuity:
    """A cell's velocity should be its mean step to the candidates ahead, and from those behind."""

    def __init__(self, candidates: Tensor) -> None:
        own = torch.arange(len(candidates), device=candidates.device)[:, None]
        self.members = torch.cat([own, candidates], dim=1).sort(dim=1).values
        self.is_own = self.members == own
        self.dots, self.sides = torch.zeros(2, *self.members.shape, device=candidates.device)

    def observe(self, rows: slice, velocity: Tensor, spliced: Tensor) -> None:
        """Add some genes to the products of these cells' velocities with their candidates.

        `spliced` has all cells. It is centred per gene, so that less is lost to rounding.
        """
        members = self.members[rows]
        starts = torch.arange(0, members.numel() + 1, members.shape[1], device=members.device)
        zeros, shape = velocity.new_zeros(members.numel()), (len(members), len(spliced))
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # "CSR is in beta"
            edges = torch.sparse_csr_tensor(
                starts, members.flatten(), zeros, shape, check_invariants=False
            )
        dots = torch.sparse.sampled_addmm(edges, velocity, spliced.T, beta=0).values()
        self.dots[rows] += dots.view(members.shape)

    def conclude(self) -> None:
        """After all cells and genes were observed: mark candidates as ahead (1) or behind (-1)."""
        self.sides = (self.dots - (self.dots * self.is_own).sum(dim=1, keepdim=True)).sign()
        self.dots.zero_()

    def weights(self, ahead: float, behind: float, dtype: torch.dtype) -> Tensor:
        """Weights on `members` that give ahead * d+ + behind * d-."""
        shares = [self.sides == side for side in (1, -1)]
        shares = [side / side.sum(dim=1, keepdim=True).clamp(min=1) for side in shares]
        weights = (ahead * shares[0] + behind * shares[1]).to(dtype)
        return weights - self.is_own * weights.sum(dim=1, keepdim=True)

    def steps(self, rows: slice, states: Tensor, weights: Tensor) -> Tensor:
        return weighted_rows(states, self.members[rows], weights[rows], None)


class Direction:
    """Across cells, a gene's velocity should rise with u and fall with s.

    `counts` is always a block of cells x 2 x some genes, unspliced first.
    """

    def __init__(
        self, genes: int, spliced_weight: float, scale: float, device: torch.device
    ) -> None:
        self.scale, self.spliced_weight = scale, spliced_weight
        self.signs = torch.tensor([[1], [-spliced_weight]], device=device)
        self.count_sums = torch.zeros(3, 2, genes, dtype=torch.float64, device=device)
        self.sums = torch.zeros(3, 2, genes, device=device)

    def measure(self, genes: slice, counts: Tensor) -> None:
        """Once, before training: add to the sums of 1, x and x^2 over cells with counts."""
        counts = counts.double()
        for sums, terms in zip(self.count_sums, (counts.sign(), counts, counts**2), strict=True):
            sums[:, genes] += terms.sum(dim=0)

    def observe(self, genes: slice, counts: Tensor, velocity: Tensor) -> None:
        """Add to the sums of v, v^2 and v times the count, over cells with counts."""
        velocity = velocity[:, None]
        seen = counts.sign().mul_(velocity)
        self.sums[0, :, genes] += seen.sum(dim=0)
        self.sums[1, :, genes] += seen.mul_(velocity).sum(dim=0)
        self.sums[2, :, genes] += torch.mul(counts, velocity, out=seen).sum(dim=0)

    def conclude(self) -> tuple[Tensor, Tensor]:
        """After all cells were observed: the loss and its weight. Readies `add_gradient`."""
        cells = self.count_sums[0] + EPSILON
        mean_count = self.count_sums[1] / cells
        spread = (
            (self.count_sums[2] - self.count_sums[1] * mean_count).clamp(min=0).add(EPSILON).sqrt()
        )
        total, squares, products = self.sums.double()
        self.sums.zero_()
        mean = total / cells
        variance = (squares - total * mean).clamp(min=0) + EPSILON
        norm = variance.sqrt() * spread
        correlation = ((products - total * mean_count) / norm).clamp(-1, 1)
        genes, whole = correlation.shape[1], 1 + self.spliced_weight
        loss = 1 - (self.signs * correlation).sum(dim=0).mean() / whole
        weight = self.scale * genes**0.5 / (1 - loss).clamp(0.01, 0.5)
        # A gene seen in under two cells has no correlation to improve.
        pull = -weight * self.signs / (genes * whole) * (spread > 1e-3)
        on_count, on_velocity = pull / norm, -pull * correlation / variance
        self.slopes = torch.stack(
            [on_count, on_velocity, -on_count * mean_count - on_velocity * mean]
        )
        return loss, weight

    def add_gradient(
        self, genes: slice, counts: Tensor, velocity: Tensor, gradient: Tensor, scale: float
    ) -> None:
        on_count, on_velocity, constant = (self.slopes[:, :, genes] * scale).to(velocity.dtype)
        seen = counts.sign()
        for layer in range(2):
            gradient.addcmul_(counts[:, layer], on_count[layer])
            slope = torch.addcmul(constant[layer], velocity, on_velocity[layer])
            gradient.addcmul_(seen[:, layer], slope)
