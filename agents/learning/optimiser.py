"""Muon or SOAP for the matrices and Adam for the rest, as one optimiser that keeps the workers in sync."""

from collections.abc import Sequence

import torch
import torch.distributed as dist
from torch import Tensor, nn

from .preconditioners import MOMENTUM, PRECONDITIONERS
from .summing import sum_over_ranks

SQUARE_DECAY = 0.99
SMALLEST_MATRIX = 16  # thinner weights are output heads, which Adam serves better


def share_out(costs: Sequence[int], ranks: int) -> list[int]:
    """Assign each piece of work to a worker process, so that all have about as much to do."""
    loads, workers = [0] * ranks, [0] * len(costs)
    for at in sorted(range(len(costs)), key=lambda at: -costs[at]):
        workers[at] = loads.index(min(loads))
        loads[workers[at]] += costs[at]
    return workers


def _is_matrix(parameter: Tensor) -> bool:
    return parameter.ndim == 2 and min(parameter.shape) >= SMALLEST_MATRIX


class Optimiser:
    """Moves the parameters into one flat vector, matrices first, so that a step is a few large operations."""

    def __init__(
        self, networks: Sequence[nn.Module], method: str, weight_decay: float, dtype: torch.dtype
    ) -> None:
        self._weight_decay = weight_decay
        self._network_of = {
            each: at
            for at, network in enumerate(networks)
            for each in network.parameters()
            if each.requires_grad
        }
        self._parameters = sorted(self._network_of, key=lambda each: not _is_matrix(each))
        self._matrices = [each for each in self._parameters if _is_matrix(each)]
        self._split = sum(matrix.numel() for matrix in self._matrices)
        self._preconditioners = [PRECONDITIONERS[method](matrix.detach(), dtype) for matrix in self._matrices]
        # One worker process preconditions each matrix and sends the result. That shares the work, and workers
        # on different hardware cannot drift apart through rounding.
        self._shared = dist.is_initialized()
        rank, ranks = (dist.get_rank(), dist.get_world_size()) if self._shared else (0, 1)
        self._mine = [
            worker == rank for worker in share_out([each.cost for each in self._preconditioners], ranks)
        ]

        self.weights = nn.utils.parameters_to_vector(self._parameters).detach()
        nn.utils.vector_to_parameters(self.weights, self._parameters)
        self.momentum = torch.zeros_like(self.weights)
        self.squares = torch.zeros_like(self.weights[self._split :])
        self.updates = torch.tensor(0)

    def state(self) -> dict[str, Tensor]:
        """The optimiser's tensors, not copies. They are equal in all workers only after `share_state`."""
        state = {"momentum": self.momentum, "squares": self.squares, "updates": self.updates}
        for number, preconditioner in enumerate(self._preconditioners):
            state |= {f"matrix{number}.{name}": tensor for name, tensor in preconditioner.state.items()}
        return state

    def share_state(self) -> None:
        """Copy each preconditioner's state from its owner to all workers. Every worker must call this."""
        for preconditioner, mine in zip(self._preconditioners, self._mine, strict=True):
            for tensor in preconditioner.state.values() if self._shared else ():
                dist.all_reduce(tensor if mine else tensor.zero_())

    def begin_batch(self) -> None:
        """Drop cached values, so that updates depend on `state` alone and a checkpoint resumes exactly."""
        for preconditioner in self._preconditioners:
            preconditioner.turned_momentum = None

    @torch.no_grad()
    def step(self, rates: Sequence[float]) -> None:
        """Update each network at its own rate."""
        gradient = torch.cat(
            [(torch.zeros_like(p) if p.grad is None else p.grad).flatten() for p in self._parameters]
        )
        for parameter in self._parameters:
            parameter.grad = None
        if dist.is_initialized():
            sum_over_ranks(gradient)  # a sum will do: every method here ignores the gradient's scale
        updates, split = int(self.updates.add_(1)), self._split
        self.momentum.lerp_(gradient, 1 - MOMENTUM)
        self.squares.lerp_(gradient[split:].square(), 1 - SQUARE_DECAY)

        spread = (self.squares / (1 - SQUARE_DECAY**updates)).sqrt_().add_(1e-8)
        gradient[split:] = self.momentum[split:] / spread / (1 - MOMENTUM**updates)
        self._precondition(gradient[:split], updates)
        for parameter, direction in zip(
            self._parameters, gradient.split([each.numel() for each in self._parameters]), strict=True
        ):
            rate = rates[self._network_of[parameter]]
            if _is_matrix(parameter):
                parameter.mul_(1 - rate * self._weight_decay)
                rate *= 0.2 * max(parameter.shape) ** 0.5  # the size that AdamW's updates would have
            parameter.add_(direction.view_as(parameter), alpha=-rate)

    def _precondition(self, gradients: Tensor, updates: int) -> None:
        """Turn the matrices' gradients into their directions, in place."""
        momenta = self.momentum[: self._split]
        sizes = [matrix.numel() for matrix in self._matrices]
        for at, parts in enumerate(zip(gradients.split(sizes), momenta.split(sizes), strict=True)):
            gradient, momentum = (part.view_as(self._matrices[at]) for part in parts)
            gradient[:] = (
                self._preconditioners[at].direction(gradient, momentum, updates) if self._mine[at] else 0
            )
        if self._shared:
            sum_over_ranks(gradients)
