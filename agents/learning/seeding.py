"""Seeding PyTorch's random state, which the whole process shares."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch

from ..policy.own_network import RANDOM_STATE

CPU = torch.device("cpu")


@contextmanager
def seeded(seed: int, device: torch.device = CPU) -> Iterator[None]:
    """Seed the CPU and this device. `torch.manual_seed` would also seed the caller's other GPUs."""
    with RANDOM_STATE:
        torch.default_generator.manual_seed(seed)
        if device.type in ("cuda", "mps"):
            torch.get_device_module(device).manual_seed(seed)
        yield


@contextmanager
def random_state_restored(device: torch.device) -> Iterator[None]:
    """Restore the random state after the block.

    The state is saved and restored under the lock, so that neither happens while another thread draws.
    """
    gpus = [] if device.type == "cpu" else [device]
    with ExitStack() as fork:
        with RANDOM_STATE:
            fork.enter_context(torch.random.fork_rng(gpus, device_type=device.type))
        try:
            yield
        finally:
            with RANDOM_STATE:
                fork.close()
