"""Does the critic need the hidden hands?

The runs `base-*` are also the baseline for `reward_shaping.py` and `extra_loss.py`.
"""

import ddz_agents

if __name__ == "__main__":
    for seed in range(3):
        options = {"seed": seed, "steps": 3_000_000, "ranks": 1}
        ddz_agents.train(out=f"runs/base-{seed}", **options)
        ddz_agents.train(out=f"runs/blind-{seed}", critic="blind", **options)
