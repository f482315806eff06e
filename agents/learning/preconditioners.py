"""Muon and SOAP, which each turn a matrix's gradient into an update of norm `sqrt(min(shape))`."""

import torch
from torch import Tensor

MOMENTUM, COVARIANCE_DECAY, SQUARE_DECAY = 0.9, 0.96, 0.98
REFRESH_EVERY = 16  # updates between refinements of SOAP's bases
SETTLED = 256  # after this many updates the bases change slowly, and are refined half as often
SMALLEST_SPREAD = 1e-3  # as a share of the typical standard deviation


class Muon:
    """Pushes the singular values towards 1 with five Newton-Schulz steps.

    `torch.optim.Muon` always multiplies in bfloat16, which is several times slower than float32 on a CPU that
    lacks bfloat16 instructions.
    """

    def __init__(self, matrix: Tensor, dtype: torch.dtype) -> None:
        self._dtype, (short, long) = dtype, sorted(matrix.shape)
        self.cost = short**2 * (short + 2 * long)
        self.state: dict[str, Tensor] = {}
        self.turned_momentum: Tensor | None = None  # unused, since Muon has no bases

    def direction(self, gradient: Tensor, momentum: Tensor, updates: int) -> Tensor:
        nesterov, is_tall = gradient.lerp(momentum, MOMENTUM), momentum.shape[0] > momentum.shape[1]
        matrix = (nesterov.T if is_tall else nesterov).to(self._dtype)
        matrix = matrix / (matrix.norm() + 1e-12)
        for _ in range(5):
            gram = matrix @ matrix.T
            matrix = torch.addmm(
                matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445
            )
        return matrix.T if is_tall else matrix


class Soap:
    """Adam in the eigenbases of the gradient's row and column covariances (Vyas et al., 2024).

    The features are strongly correlated, and SOAP corrects for that better than Muon. It works in float32.
    """

    def __init__(self, matrix: Tensor, dtype: torch.dtype) -> None:
        self.cost = matrix.numel() * sum(matrix.shape)
        self._squares = torch.zeros_like(matrix)
        self._covariances = [matrix.new_zeros(size, size) for size in matrix.shape]
        self._bases = [torch.eye(size, device=matrix.device) for size in matrix.shape]
        # The momentum in the eigenbases; caching it saves two products.
        self.turned_momentum: Tensor | None = None
        self.state = {"squares": self._squares}
        for axis in range(2):
            self.state |= {f"covariance{axis}": self._covariances[axis], f"basis{axis}": self._bases[axis]}

    def direction(self, gradient: Tensor, momentum: Tensor, updates: int) -> Tensor:
        is_early = updates < REFRESH_EVERY
        for axis, rows in enumerate((gradient, gradient.T)):
            if is_early or updates % 2 == 0:  # every second gradient is enough for the estimate
                self._covariances[axis].addmm_(rows, rows.T, beta=COVARIANCE_DECAY)
            if is_early or updates % (REFRESH_EVERY * (1 + (updates > SETTLED))) == 1:
                self._refine_basis(axis)
                self.turned_momentum = None
        left, right = self._bases
        turned = left.T @ gradient @ right
        if self.turned_momentum is None:
            self.turned_momentum = left.T @ momentum @ right
        else:
            self.turned_momentum.lerp_(turned, 1 - MOMENTUM)
        self._squares.lerp_(turned.square(), 1 - SQUARE_DECAY)
        spread = self._squares.sqrt().add_(SMALLEST_SPREAD * self._squares.mean().sqrt() + 1e-20)
        update = left @ turned.lerp_(self.turned_momentum, MOMENTUM).div_(spread) @ right.T
        return update.mul_(min(update.shape) ** 0.5 / (update.norm() + 1e-20))

    def _refine_basis(self, axis: int) -> None:
        """One step of power iteration, with the largest eigenvalue first."""
        covariance, basis = self._covariances[axis], self._bases[axis]
        images = covariance / (covariance.trace() + 1e-30) @ basis
        order = (basis * images).sum(0).argsort(descending=True, stable=True)
        self._squares.copy_(self._squares.index_select(axis, order))
        images.add_(basis, alpha=1e-9)  # a direction that has seen no gradient stays as it is
        images = images[:, order]
        basis.copy_(torch.linalg.qr(images.cpu() if images.is_mps else images)[0])  # MPS has no QR


PRECONDITIONERS: dict[str, type[Muon] | type[Soap]] = {"muon": Muon, "soap": Soap}
