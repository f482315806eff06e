from ddz_agents.features.sets import FEATURE_SETS, needed_blocks
from ddz_agents.files.tensor_file import read_header
from ddz_agents.policy.skills import skills_under
from ddz_agents.policy.storage import PolicyHeader
from ddz_agents.search.guesser import GuesserHeader
from ddz_agents.specs.loading import SHIPPED_GUESSER, policy_file


def test_the_shipped_robot_and_its_guesser_have_learned_these_rules(rules):
    policy, guesser = (
        read_header(policy_file("hard"), PolicyHeader),
        read_header(SHIPPED_GUESSER, GuesserHeader),
    )
    assert policy.drawn_rules and policy.calibrated and skills_under(rules) <= {*policy.skills}
    for header in (policy, guesser):
        assert {*needed_blocks([rules], bidding=True)} <= {*FEATURE_SETS[header.features].blocks}
