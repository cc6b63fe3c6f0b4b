"""torch's Adam, called as a function: its class imports the compiler, which takes over a second."""

import torch
from torch import nn
from torch.optim.adam import adam


class Adam:
    def __init__(self, network: nn.Module, *, amsgrad: bool = False) -> None:
        self.parameters: list[torch.Tensor] = list(network.parameters())
        self.amsgrad = amsgrad
        self.means, self.squares, self.largest = (
            [torch.zeros_like(values) for values in self.parameters] for _ in range(3)
        )
        self.steps = [values.new_zeros(()) for values in self.parameters]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Follow the gradients, and clear them."""
        adam(
            self.parameters,
            [values.grad for values in self.parameters if values.grad is not None],
            self.means,
            self.squares,
            self.largest if self.amsgrad else [],
            self.steps,
            fused=True,
            amsgrad=self.amsgrad,
            lr=rate,
            beta1=0.9,
            beta2=0.999,
            eps=1e-8,
            weight_decay=0.0,
            maximize=False,
        )
        for values in self.parameters:
            values.grad = None
