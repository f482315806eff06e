"""Average two runs' policies, and take the second one's critic.

python stages/blend.py FIRST SECOND SHARE_OF_SECOND FOLDER
"""

import hashlib
import sys
from pathlib import Path

from ddz_agents.files.runs import RunFolder
from ddz_agents.files.tensor_file import read_tensors, tensor_file
from ddz_agents.policy.storage import read_policy
from ddz_agents.training.critic_file import CriticHeader

first, second, share, out = sys.argv[1:]
one, other = (read_policy(RunFolder(Path(each)).policy) for each in (first, second))
weights = {name: each + float(share) * (other.weights[name] - each) for name, each in one.weights.items()}
run, content = RunFolder(Path(out)), tensor_file(other.header, weights)
header, critic = read_tensors(RunFolder(Path(second)).critic, CriticHeader)
header = header.model_copy(update={"policy_sha256": hashlib.sha256(content).hexdigest()})
run.path.mkdir(parents=True)
run.policy.write_bytes(content)
run.critic.write_bytes(tensor_file(header, critic))
