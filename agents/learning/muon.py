"""Muon for the matrices and Adam for the rest, as one optimiser that keeps the ranks equal.

`torch.optim.Muon` always multiplies in bfloat16, which is several times slower than float32 on a
CPU without it.
"""

from collections.abc import Sequence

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


def share_out(matrices: Sequence[Tensor], ranks: int) -> list[int]:
    """The rank that orthogonalises each matrix, so that all have about as much to do."""
    costs = [min(matrix.shape) ** 2 * (min(matrix.shape) + 2 * max(matrix.shape)) for matrix in matrices]
    loads, workers = [0] * ranks, [0] * len(matrices)
    for at in sorted(range(len(costs)), key=lambda at: -costs[at]):
        workers[at] = loads.index(min(loads))
        loads[workers[at]] += costs[at]
    return workers


def _is_matrix(parameter: Tensor) -> bool:
    return parameter.ndim == 2 and min(parameter.shape) >= SMALLEST_MATRIX


class Muon:
    """Moves the parameters into one flat vector, matrices first, so that a step is a few large operations."""

    def __init__(self, networks: Sequence[nn.Module], weight_decay: float, dtype: torch.dtype) -> None:
        self._weight_decay, self._dtype = weight_decay, dtype
        self._network_of = {
            each: at
            for at, network in enumerate(networks)
            for each in network.parameters()
            if each.requires_grad
        }
        self._parameters = sorted(self._network_of, key=lambda each: not _is_matrix(each))
        self._matrices = [each for each in self._parameters if _is_matrix(each)]
        self._split = sum(matrix.numel() for matrix in self._matrices)
        # On a CPU, orthogonalising costs more than sending the result, so the ranks share the work.
        self._shared = dist.is_initialized() and self._parameters[0].is_cpu
        rank, ranks = (dist.get_rank(), dist.get_world_size()) if self._shared else (0, 1)
        self._mine = [worker == rank for worker in share_out(self._matrices, ranks)]

        self.weights = nn.utils.parameters_to_vector(self._parameters).detach()
        nn.utils.vector_to_parameters(self.weights, self._parameters)
        self.momentum = torch.zeros_like(self.weights)
        self.squares = torch.zeros_like(self.weights[self._split :])
        self.updates = torch.tensor(0)

    @torch.no_grad()
    def step(self, rates: Sequence[float]) -> None:
        """Update each network at its own rate."""
        gradient = torch.cat(
            [(torch.zeros_like(p) if p.grad is None else p.grad).flatten() for p in self._parameters]
        )
        for parameter in self._parameters:
            parameter.grad = None
        if dist.is_initialized():
            dist.all_reduce(gradient)  # a sum will do: both methods ignore the gradient's scale
        updates, split = int(self.updates.add_(1)), self._split
        self.momentum.lerp_(gradient, 1 - MOMENTUM)
        self.squares.lerp_(gradient[split:].square(), 1 - SQUARE_DECAY)

        spread = (self.squares / (1 - SQUARE_DECAY**updates)).sqrt_().add_(1e-8)
        gradient[split:] = self.momentum[split:] / spread / (1 - MOMENTUM**updates)
        self._orthogonalise_all(gradient[:split].lerp_(self.momentum[:split], MOMENTUM))
        for parameter, direction in zip(
            self._parameters, gradient.split([each.numel() for each in self._parameters]), strict=True
        ):
            rate = rates[self._network_of[parameter]]
            if _is_matrix(parameter):
                parameter.mul_(1 - rate * self._weight_decay)
                rate *= 0.2 * max(parameter.shape) ** 0.5  # the size that AdamW's updates would have
            parameter.add_(direction.view_as(parameter), alpha=-rate)

    def _orthogonalise_all(self, directions: Tensor) -> None:
        """In place."""
        parts = directions.split([matrix.numel() for matrix in self._matrices])
        for matrix, part, mine in zip(self._matrices, parts, self._mine, strict=True):
            direction = part.view_as(matrix)
            direction[:] = orthogonalise(direction.to(self._dtype)) if mine else 0
        if self._shared:
            dist.all_reduce(directions)
