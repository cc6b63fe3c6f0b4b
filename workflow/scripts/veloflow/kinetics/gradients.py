"""One epoch of the published method: its wide first and last layers, forward and back."""

import torch
from torch import Tensor

from veloflow.kinetics.network import Graph, GraphNetwork
from veloflow.kinetics.objective import Continuity, Direction
from veloflow.kinetics.output import blocks
from veloflow.kinetics.slabs import Slab


class Trainer:
    """Full-batch gradients. The network's outputs b, c and a give v = b u + c s, v_u = a - b u."""

    def __init__(
        self,
        network: GraphNetwork,
        graph: Graph,
        slabs: list[Slab],
        continuity: Continuity,
        direction: Direction,
    ) -> None:
        self.network, self.graph, self.slabs = network, graph, slabs
        self.continuity, self.direction = continuity, direction
        widest = slabs[0]
        self.dtype, self.genes = widest.counts.dtype, slabs[-1].genes.stop
        self.heads = 1 + len(widest.states)
        self.blocks = list(blocks(widest.counts.shape, graph.device))
        for slab in slabs:
            counts = self._fetch(slab.counts)
            for rows in self.blocks:
                direction.measure(slab.genes, counts[rows])
        # Each block's output dropout is a random stretch of one long mask, since drawing millions
        # of numbers per epoch would take longer than all the rest.
        self.mask_size = self.blocks[0].stop * self.heads * widest.genes.stop
        ones = torch.ones(2 * self.mask_size, dtype=self.dtype, device=graph.device)
        self.masks = torch.nn.functional.dropout(ones, network.dropout)

    def _fetch(self, values: Tensor) -> Tensor:
        return values.to(self.graph.device, non_blocking=True)

    def _mask(self, counts: Tensor, offset: int) -> Tensor:
        shape = torch.Size([len(counts), self.heads, counts.shape[2]])
        return self.masks[offset : offset + shape.numel()].view(shape)

    def _share(self, values: Tensor, slab: Slab) -> Tensor:
        """A view of the slab's genes in a last axis that lists all genes, layer after layer."""
        return values.unflatten(-1, (-1, self.genes))[..., slab.genes]

    def _weights(self, values: Tensor, slab: Slab) -> Tensor:
        return self._share(values.detach(), slab).flatten(-2).to(self.dtype)

    def accumulate_gradients(self, directed: bool) -> Tensor:
        """One epoch's gradients, in the parameters' `grad`. Returns the direction loss."""
        network = self.network
        first, last, bias = network.weights[0], network.weights[-1], network.biases[-1]
        entered = first.new_zeros(self.blocks[-1].stop, first.shape[1])
        for slab in self.slabs:
            entered += self._fetch(slab.counts).flatten(1) @ self._weights(first.T, slab).T
        hidden = network.middle(self.graph, entered.requires_grad_())
        offsets = torch.randint(self.mask_size, [len(self.slabs), len(self.blocks)]).tolist()
        leaving, to_hidden = hidden.detach().to(self.dtype), torch.zeros_like(hidden)
        for slab, its_offsets in zip(self.slabs, offsets, strict=True):
            self._forward(slab, leaving, its_offsets, directed)
        loss = torch.zeros(())
        if directed:
            self.continuity.conclude()
            loss = self.direction.conclude()[0]
        first.grad, last.grad, bias.grad = map(torch.zeros_like, (first, last, bias))
        for slab, its_offsets in zip(self.slabs, offsets, strict=True):
            to_hidden += self._backward(slab, leaving, its_offsets, directed)
        hidden.backward(to_hidden)
        assert entered.grad is not None
        to_entered = entered.grad.to(self.dtype).T
        for slab in self.slabs:
            to_first = self._share(first.grad.T, slab)
            to_first.copy_((to_entered @ self._fetch(slab.counts).flatten(1)).view(to_first.shape))
        return loss

    def _forward(self, slab: Slab, hidden: Tensor, offsets: list[int], directed: bool) -> None:
        counts, centred, velocities = map(self._fetch, (slab.counts, slab.centred, slab.velocities))
        weight = self._weights(self.network.weights[-1], slab)
        bias = self._weights(self.network.biases[-1], slab)
        for rows, offset in zip(self.blocks, offsets, strict=True):
            mask = self._mask(counts[rows], offset)
            terms = torch.addmm(bias, hidden[rows], weight).view(mask.shape).mul_(mask)
            terms[:, :2] *= counts[rows]
            velocity = torch.add(terms[:, 0], terms[:, 1], out=velocities[0, rows])
            if self.heads == 3:
                torch.sub(terms[:, 2], terms[:, 0], out=velocities[1, rows])
            if directed:
                self.continuity.observe(rows, velocity.float(), centred)
                self.direction.observe(slab.genes, counts[rows], velocity)
        slab.velocities.copy_(velocities, non_blocking=True)

    def _backward(self, slab: Slab, hidden: Tensor, offsets: list[int], directed: bool) -> Tensor:
        """Fills in the slab's share of the last layer's gradient, and returns that on `hidden`."""
        counts, velocities, *states = map(self._fetch, (slab.counts, slab.velocities, *slab.states))
        parameters = self.network.weights[-1], self.network.biases[-1]
        weight = self._weights(parameters[0], slab)
        # Every gradient below is in units of the continuity loss's factor on v.
        factor = 2 / (len(states) * len(counts) * self.genes**0.5)
        weights = self.continuity.weights(-0.5, 0.5, self.dtype)
        to_hidden = torch.empty_like(hidden)
        to_weight = torch.zeros_like(weight, dtype=torch.float32)
        to_bias = torch.zeros_like(to_weight[0])
        for rows, offset in zip(self.blocks, offsets, strict=True):
            errors = [
                self.continuity.steps(rows, layer, weights).add_(velocity[rows])
                for layer, velocity in zip(states, velocities, strict=True)
            ]
            if directed:
                seen = slab.genes, counts[rows], velocities[0, rows]
                self.direction.add_gradient(*seen, errors[0], 1 / factor)
            if self.heads == 3:
                on_terms = torch.stack([errors[0] - errors[1], *errors], dim=1)
                on_terms[:, :2] *= counts[rows]
            else:
                on_terms = counts[rows] * errors[0][:, None]
            on_outputs = on_terms.mul_(self._mask(counts[rows], offset)).flatten(1)
            torch.mm(on_outputs, weight.T, out=to_hidden[rows])
            to_weight += hidden[rows].T @ on_outputs
            to_bias += on_outputs.sum(dim=0)
        for parameter, gradient in zip(parameters, (to_weight, to_bias), strict=True):
            assert parameter.grad is not None
            share = self._share(parameter.grad, slab)
            share.copy_(gradient.view(share.shape) * factor)
        return to_hidden.float() * factor
