"""Make the files that ship: calibrate the policy, or grow 1.0's belief network, over the preset `mixture`.

python stages/finish.py policy RUN FOLDER
python stages/finish.py guesser RUN FOLDER OLD_GUESSER MINUTES
"""

import hashlib
import sys
from pathlib import Path

import torch

from ddz_agents.custom.user_code import Parts
from ddz_agents.features.sets import FEATURE_SETS
from ddz_agents.files.runs import RunFolder
from ddz_agents.files.tensor_file import read_tensors, tensor_file
from ddz_agents.learning import guessing
from ddz_agents.learning.calibration import calibrated
from ddz_agents.learning.model import arrays_of
from ddz_agents.policy.own_network import load_weights
from ddz_agents.policy.storage import read_policy
from ddz_agents.search.guesser import GuesserHeader
from ddz_agents.training.critic_file import CriticHeader
from ddz_agents.training.growth import grown

RULES = {"rules": ["classic", "happy", "wild", "two-player"], "drawn_rules": 4}
CALIBRATION_GAMES, GUESSER_RATE = 150_000, 2e-3


class GrownGuesser(guessing.GuesserNetwork):
    def __init__(self, layout):
        super().__init__(layout)
        header, old = read_tensors(Path(sys.argv[4]), GuesserHeader)
        layouts, inputs = (FEATURE_SETS[header.features], layout), {"trunk.input.weight": "state"}
        load_weights(self, grown(old, arrays_of(self.state_dict()), layouts, inputs))


torch.set_num_threads(1)
run, out = (RunFolder(Path(each)) for each in sys.argv[2:4])
policy = read_policy(run.policy)
policy = policy._replace(header=policy.header.model_copy(update=RULES))
if sys.argv[1] == "policy":
    content = calibrated(policy, CALIBRATION_GAMES).content()
    header, critic = read_tensors(run.critic, CriticHeader)
    header = header.model_copy(update={"policy_sha256": hashlib.sha256(content).hexdigest()})
    out.policy.write_bytes(content)
    out.critic.write_bytes(tensor_file(header, critic))
else:
    guessing.GuesserNetwork, guessing.RATE = GrownGuesser, GUESSER_RATE
    agent, rule_sets = policy.agent(Parts()), guessing.rule_sets_for(policy.header)
    content, nats = guessing.train_guesser(agent, rule_sets, float(sys.argv[5]), 0, lambda _: None, bool)
    out.guesser.write_bytes(content)
    print(f"{nats:.3f} nats")
