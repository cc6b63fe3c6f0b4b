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

    def __init__(self, spliced: Tensor, candidates: Tensor) -> None:
        """`spliced` is centred per gene, so that products of it lose less to rounding."""
        self.spliced = spliced
        own = torch.arange(len(candidates), device=candidates.device)[:, None]
        self.members = torch.cat([own, candidates], dim=1).sort(dim=1).values
        self.is_own = self.members == own
        self.sides = torch.zeros(self.members.shape, device=spliced.device)

    def find_sides(self, rows: slice, velocity: Tensor) -> None:
        """Mark each candidate of these cells as ahead (1) or behind (-1)."""
        members = self.members[rows]
        starts = torch.arange(0, members.numel() + 1, members.shape[1], device=members.device)
        zeros, shape = velocity.new_zeros(members.numel()), (len(members), len(self.spliced))
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # "CSR is in beta"
            edges = torch.sparse_csr_tensor(
                starts, members.flatten(), zeros, shape, check_invariants=False
            )
        dots = torch.sparse.sampled_addmm(edges, velocity, self.spliced.T, beta=0).values()
        dots = dots.view(members.shape)
        self.sides[rows] = (dots - (dots * self.is_own[rows]).sum(dim=1, keepdim=True)).sign()

    def weights(self, ahead: float, behind: float, dtype: torch.dtype) -> Tensor:
        """Weights on `members` that give ahead * d+ + behind * d-."""
        shares = [self.sides == side for side in (1, -1)]
        shares = [side / side.sum(dim=1, keepdim=True).clamp(min=1) for side in shares]
        weights = (ahead * shares[0] + behind * shares[1]).to(dtype)
        return weights - self.is_own * weights.sum(dim=1, keepdim=True)

    def steps(self, rows: slice, states: Tensor, weights: Tensor) -> Tensor:
        return weighted_rows(states, self.members[rows], weights[rows], None)

    def value(self, velocity: Tensor) -> Tensor:
        ahead, behind = (
            self.steps(slice(None), self.spliced, self.weights(*side, velocity.dtype))
            for side in ((1, 0), (0, 1))
        )
        squares = (velocity - ahead).square().mean() + (velocity + behind).square().mean()
        return squares * velocity.shape[1] ** 0.5 / 2  # type: ignore[no-any-return]


class Direction:
    """Across cells, a gene's velocity should rise with u and fall with s."""

    def __init__(self, counts: Tensor, spliced_weight: float, scale: float) -> None:
        """`counts` is cells x 2 x genes, unspliced first."""
        self.counts, self.seen = counts, counts.sign()
        self.scale, self.spliced_weight = scale, spliced_weight
        self.signs = torch.tensor([[1], [-spliced_weight]], device=counts.device)
        sums = counts.new_zeros(3, *counts.shape[1:], dtype=torch.float64)
        for part in (block.double() for block in counts.split(256)):
            sums += torch.stack([part.sign().sum(0), part.sum(0), part.square().sum(0)])
        self.cells, total, squares = sums[0] + EPSILON, sums[1], sums[2]
        self.mean = total / self.cells
        self.spread = (squares - total * self.mean).clamp(min=0).add(EPSILON).sqrt()
        self.sums = torch.zeros(3, *counts.shape[1:], device=counts.device)

    def observe(self, rows: slice, velocity: Tensor) -> None:
        """Add these cells to the sums of v, v^2 and v times the count, over cells with counts."""
        velocity = velocity[:, None]
        seen = self.seen[rows] * velocity
        self.sums[0] += seen.sum(dim=0)
        self.sums[1] += seen.mul_(velocity).sum(dim=0)
        self.sums[2] += torch.mul(self.counts[rows], velocity, out=seen).sum(dim=0)

    def conclude(self) -> tuple[Tensor, Tensor]:
        """After all cells were observed: the loss and its weight. Readies `add_gradient`."""
        total, squares, products = self.sums.double()
        self.sums = torch.zeros_like(self.sums)
        mean = total / self.cells
        variance = (squares - total * mean).clamp(min=0) + EPSILON
        norm = variance.sqrt() * self.spread
        correlation = ((products - total * self.mean) / norm).clamp(-1, 1)
        genes, whole = correlation.shape[1], 1 + self.spliced_weight
        loss = 1 - (self.signs * correlation).sum(dim=0).mean() / whole
        weight = self.scale * genes**0.5 / (1 - loss).clamp(0.01, 0.5)
        # A gene seen in under two cells has no correlation to improve.
        pull = -weight * self.signs / (genes * whole) * (self.spread > 1e-3)
        on_count, on_velocity = pull / norm, -pull * correlation / variance
        self.slopes = torch.stack(
            [on_count, on_velocity, -on_count * self.mean - on_velocity * mean]
        )
        return loss, weight

    def add_gradient(self, rows: slice, velocity: Tensor, gradient: Tensor, scale: float) -> None:
        on_count, on_velocity, constant = (self.slopes * scale).to(velocity.dtype)
        for layer in range(2):
            gradient.addcmul_(self.counts[rows, layer], on_count[layer])
            slope = torch.addcmul(constant[layer], velocity, on_velocity[layer])
            gradient.addcmul_(self.seen[rows, layer], slope)
