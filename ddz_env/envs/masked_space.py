"""The action space of the environments."""

from typing import Any

import numpy as np
from gymnasium import spaces


class MaskedDiscrete(spaces.Discrete):
    """A `Discrete` space with a faster `sample(mask)`, which draws the same actions as Gymnasium's."""

    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        is_usual = type(mask) is np.ndarray and mask.dtype == np.int8 and mask.shape == (self.n,)
        if is_usual and probability is None:
            legal = mask.view(np.bool_).nonzero()[0]
            if set(mask[legal].tolist()) == {1}:
                return legal[self.np_random.integers(len(legal)) if len(legal) > 1 else 0]
        return super().sample(mask, probability)
