"""Muon for the matrices and Adam for the rest, as one optimiser that keeps the ranks equal.

`torch.optim.Muon` always multiplies in bfloat16, which is several times slower than float32 on a
CPU without it.
"""

import torch
import torch.distributed as dist
from torch import Tensor, nn

MOMENTUM, SQUARE_DECAY = 0.9, 0.99
SMALLEST_MATRIX = 16  # thinner weights are output heads, which Adam serves better


def orthogonalise(matrix: Tensor) -> Tensor:
    """Push the singular values towards 1 with five Newton-Schulz steps."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(
            matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445
        )
    return matrix


class Muon:
    """Moves the parameters into one flat vector, so that a step is a few large operations."""

    def __init__(self, model: nn.Module, weight_decay: float, dtype: torch.dtype) -> None:
        self._weight_decay, self._dtype = weight_decay, dtype
        self._matrices = [
            each for each in model.parameters() if each.ndim == 2 and min(each.shape) >= SMALLEST_MATRIX
        ]
        taken = set(map(id, self._matrices))
        self._parameters = self._matrices + [each for each in model.parameters() if id(each) not in taken]
        self._split = sum(matrix.numel() for matrix in self._matrices)

        self.weights = nn.utils.parameters_to_vector(self._parameters).detach()
        nn.utils.vector_to_parameters(self.weights, self._parameters)
        self.momentum = torch.zeros_like(self.weights)
        self.squares = torch.zeros_like(self.weights[self._split :])
        self.updates = torch.tensor(0)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        gradient = torch.cat(
            [(torch.zeros_like(p) if p.grad is None else p.grad).flatten() for p in self._parameters]
        )
        for parameter in self._parameters:
            parameter.grad = None
        if dist.is_initialized():
            dist.all_reduce(gradient)  # a sum will do: both methods ignore the gradient's scale
        updates = int(self.updates.add_(1))
        self.momentum.lerp_(gradient, 1 - MOMENTUM)

        split = self._split
        nesterov = gradient[:split].lerp_(self.momentum[:split], MOMENTUM).to(self._dtype)
        for matrix, direction in zip(
            self._matrices, nesterov.split([m.numel() for m in self._matrices]), strict=True
        ):
            update = orthogonalise(direction.view_as(matrix))
            # This scale gives the updates the size that AdamW's would have.
            matrix.mul_(1 - rate * self._weight_decay).add_(
                update, alpha=-rate * 0.2 * max(matrix.shape) ** 0.5
            )

        self.squares.lerp_(gradient[split:].square(), 1 - SQUARE_DECAY)
        spread = (self.squares / (1 - SQUARE_DECAY**updates)).sqrt_().add_(1e-8)
        self.weights[split:].addcdiv_(self.momentum[split:], spread, value=-rate / (1 - MOMENTUM**updates))
