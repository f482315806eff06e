"""Which device and which floating-point type a worker process trains with."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch

from ddz_env import InputError

from ..learning.seeding import CPU, random_state_restored
from ..system.machine import processes_that_fit, usable_cores
from .config import TrainConfig
from .ranks import rank_and_count

RANK_BYTES, GPU_RANK_BYTES = 1 << 30, 3 << 30
# On an EPYC, the sparse float32 layers are about 5% faster than AVX-512's bfloat16 at this width, and 10%
# slower at 320. AMX has not been measured.
SPARSE_WINS_UP_TO = 128
_ONE_RUN = threading.RLock()


@contextmanager
def torch_for_training(device: torch.device = CPU, repeatable: bool = False) -> Iterator[None]:
    """Set PyTorch up for a run, and give the caller its settings and its random state back afterwards.

    Those settings belong to the whole process, so runs in several threads take turns. A `repeatable` run on
    CUDA uses the deterministic kernels, which are slower.
    """
    with _ONE_RUN, random_state_restored(device), ExitStack() as stack:
        stack.enter_context(torch.enable_grad())
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(1)
        # The momentum of an idle unit decays to denormal numbers, which Intel CPUs multiply very slowly.
        stack.callback(torch.set_flush_denormal, False)
        torch.set_flush_denormal(True)
        if device.type == "cuda":
            stack.enter_context(torch.cuda.device(device))
            mode = torch.get_deterministic_debug_mode()
            stack.callback(torch.set_deterministic_debug_mode, mode)
            torch.set_deterministic_debug_mode(mode or ("warn" if repeatable else "default"))
        yield


def count_ranks(config: TrainConfig) -> int:
    kind = device_type(config)
    if config.ranks:
        return config.ranks
    if kind == "cpu":
        return processes_that_fit(RANK_BYTES)
    if kind != "cuda":
        return 1
    gpus = len(usable_gpus())  # every GPU gets equally many workers, or the rest would wait for the busiest
    return gpus * max(1, min(config.ranks_per_gpu, processes_that_fit(GPU_RANK_BYTES) // gpus))


def count_threads(config: TrainConfig, device: torch.device) -> int:
    """How many threads play a worker's games.

    The games run on the CPU, so with CUDA they get all the cores, to keep the GPU busy. They keep to one
    thread if custom code or other agents would run in those threads.
    """
    if config.threads:
        return config.threads
    if device.type != "cuda" or config.references() or config.opponents or config.partner:
        return 1
    return max(1, usable_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", rank_and_count()[1])))


def usable_gpus() -> list[int]:
    """The CUDA devices that this build of PyTorch has kernels for."""
    return list(filter(_has_kernels, range(torch.cuda.device_count()))) if torch.cuda.is_available() else []


def _has_kernels(gpu: int) -> bool:
    """Whether this build of PyTorch can run on the GPU.

    Machine code, such as `sm_80`, also runs on later cards of the same generation. PTX, such as `compute_80`,
    runs on all later cards.
    """
    if torch.version.cuda is None:  # ROCm names its architectures otherwise
        return True
    major, minor = torch.cuda.get_device_capability(gpu)
    return any(
        int(version) <= 10 * major + minor and (kind == "compute" or int(version) // 10 == major)
        for kind, version in re.findall(r"(sm|compute)_(\d+)", " ".join(torch.cuda.get_arch_list()))
    )


def missing_kernels() -> str:
    """Why the machine's CUDA GPUs cannot be used, if it has some and none can."""
    if not torch.cuda.is_available() or usable_gpus():
        return ""
    return (
        f"this build of PyTorch has no kernels for the {torch.cuda.get_device_name(0)} "
        "(its CUDA 12.6 build runs older cards, such as the GTX 10 series and the V100)"
    )


def device_type(config: TrainConfig) -> str:
    """The kind of device to train on. `auto` never picks MPS, which is untested."""
    if config.device == "auto":
        return "cuda" if usable_gpus() else "cpu"
    if config.device == "cpu":
        return "cpu"
    if config.device == "mps" and max(config.ranks, rank_and_count()[1]) > 1:
        raise InputError(
            "device mps needs --ranks 1, since PyTorch cannot share its tensors between processes"
        )
    if config.device == "mps" and config.threads > 1:
        raise InputError("device mps takes one thread, since PyTorch crashes if several use it at once")
    if not (usable_gpus() if config.device == "cuda" else torch.backends.mps.is_available()):
        built = getattr(torch.backends, config.device).is_built()
        cause = "PyTorch finds none" if built else f"this build of PyTorch has no {config.device.upper()}"
        raise InputError(
            f"device {config.device} needs a GPU, but {missing_kernels() or cause}: "
            "choose another config, or add --device cpu"
        )
    return config.device


def choose_device(config: TrainConfig, local_rank: int) -> torch.device:
    kind = device_type(config)
    if kind != "cuda":
        return torch.device(kind)
    gpus = usable_gpus()
    return torch.device(kind, gpus[local_rank % len(gpus)])


def choose_dtype(config: TrainConfig, device: torch.device) -> torch.dtype:
    """bfloat16 is faster than float32 for dense layers where the hardware has it, and slower elsewhere."""
    if config.precision != "auto":
        return getattr(torch, config.precision)
    if device.type == "cuda":
        fast = torch.cuda.is_bf16_supported(including_emulation=False)
    # PyTorch may be limited to AVX2 even on a CPU that has bfloat16.
    elif device.type == "cpu" and torch.backends.cpu.get_cpu_capability() != "AVX2":
        has, is_small = torch.cpu.get_capabilities(), config.width <= SPARSE_WINS_UP_TO and not config.network
        fast = bool(has.get("amx_bf16") or (has.get("avx512_bf16") and not is_small))
    else:
        fast = False
    return torch.bfloat16 if fast else torch.float32
