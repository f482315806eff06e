"""Imitation: the policy learns to give the recorded move the highest probability."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ..features.encoded import Encoded
from ..features.positions import Positions
from ..features.sets import FEATURE_SETS
from ..policy.sparse import Floats
from .model import arrays_of
from .networks import EncodedNetwork
from .optimiser import Optimiser
from .ragged import log_softmax
from .recorded_choices import Accuracy, RecordedBatch, RecordedChoices

BATCH, RATE, WARM_UP_UPDATES, WEIGHT_DECAY = 512, 6e-3, 16, 0.1
SMALLEST_BATCH, UPDATES_IN_AN_EPOCH = 64, 100  # a few games need smaller batches, to get enough updates
WIN_LOSS_WEIGHT = 0.1  # enough to teach who is ahead; with more, the network would memorise the results
PHASES = ("auction", "doubling", "card play")


class Imitator:
    def __init__(self, network: EncodedNetwork, seed: int) -> None:
        self._layout, self._rng = FEATURE_SETS[network.features], np.random.default_rng(seed)
        self._network = network
        self._optimiser = Optimiser([self._network], "soap", WEIGHT_DECAY, torch.float32)
        self.choices = 0
        """The number of decisions that the network has been trained on."""

    def weights(self) -> dict[str, Floats]:
        return arrays_of(self._network.state_dict())

    def learn_epoch(self, recorded: RecordedChoices, epochs: int) -> Iterator[float]:
        """Train for one of the `epochs`. After each update, yield the share of all epochs that is done."""
        total = epochs * recorded.count
        size = min(max(recorded.count // UPDATES_IN_AN_EPOCH, SMALLEST_BATCH), BATCH)
        for batch in recorded.batches(size, self._rng):
            for made in batch:
                (self._loss(made) / size).backward()
            warmth = min(1, (int(self._optimiser.updates) + 1) / WARM_UP_UPDATES)
            self._optimiser.step([RATE * warmth * (1 - self.choices / total)])
            self.choices += sum(len(made.positions) for made in batch)
            yield self.choices / total

    def _loss(self, made: RecordedBatch) -> Tensor:
        """`-log π(move made)`, and the cross-entropy of the result where the game has one."""
        logits, win_logits = self._judge(made.positions)
        log_probs = log_softmax(logits, torch.from_numpy(made.positions.owners()), len(made.positions))
        results = torch.from_numpy(made.results).float()
        win_loss = binary_cross_entropy_with_logits(win_logits, results / 2 + 0.5, reduction="none")
        return -log_probs[made.rows].sum() + WIN_LOSS_WEIGHT * results.abs() @ win_loss

    def _judge(self, positions: Positions) -> tuple[Tensor, Tensor]:
        return self._network(Encoded(*self._layout.encode(positions), positions))

    @torch.no_grad()
    def accuracy(self, recorded: RecordedChoices, most_batches: int | None = None) -> dict[str, Accuracy]:
        """How often the network predicts the recorded move, in each phase that has any decisions."""
        batches = islice(recorded.batches(BATCH, np.random.default_rng(0)), most_batches)
        sums = np.zeros((len(PHASES), 3))
        for positions, rows, _ in (made for batch in batches for made in batch):
            logits, offsets = self._judge(positions)[0].numpy(), positions.offsets
            best = np.lexsort((-logits, positions.owners()))[offsets[:-1]]
            in_auction, in_doubling = positions.phases()
            figures = np.stack([np.ones(len(rows)), best == rows, 1 / np.diff(offsets)], 1)
            sums += np.stack([in_auction, in_doubling, ~in_auction & ~in_doubling]) @ figures
        return {
            phase: Accuracy(int(count), right / count, guessed / count)
            for phase, (count, right, guessed) in zip(PHASES, sums.tolist(), strict=True)
            if count
        }
