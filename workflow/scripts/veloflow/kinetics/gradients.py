"""One epoch of the published method: its wide first and last layers, forward and back."""

import torch
from torch import Tensor

from veloflow.kinetics.network import Graph, GraphNetwork
from veloflow.kinetics.objective import Continuity, Direction
from veloflow.kinetics.output import blocks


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
        self.blocks = list(blocks(counts.shape, counts.device))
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
            last, weight = hidden.to(dtype), network.weights[-1].to(dtype)
            loss = self._forward(last, weight, network.biases[-1].to(dtype), offsets, directed)
            to_hidden = self._backward(last, weight, offsets, directed)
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
