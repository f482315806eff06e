"""What a policy has learned: rule sets, and kinds of auction and doubling.

The heuristic plays any auction or doubling that the policy has not learned.
"""

from collections.abc import Iterable

from ddz_env import Rules

BID = "bid"
RELEASED_SKILLS = (BID,)  # assumed for a policy whose file lists no skills
BIDDING_OPTIONS = {"all_pass", "auction", "doubling", "super_double", "bottom_after_doubling"}


def auction_skills(rules: Rules) -> set[str]:
    if rules.players == 2:
        return {"grab in turn"}
    return {BID if rules.auction == "points" else "call and grab"}


def doubling_skills(rules: Rules) -> set[str]:
    if rules.doubling == "none":
        return set()
    return {f"double {rules.doubling}".replace("_", " ")} | (
        {"super double"} if rules.super_double else set()
    )


def skills_under(rules: Rules) -> set[str]:
    return auction_skills(rules) | doubling_skills(rules)


def has_learned(rule_sets: Iterable[Rules], rules: Rules, bidding: bool) -> bool:
    """Whether `rules` is among `rule_sets`. Without `bidding`, only the options of the card play count."""
    ignored = set() if bidding else BIDDING_OPTIONS
    return any(each.model_dump(exclude=ignored) == rules.model_dump(exclude=ignored) for each in rule_sets)
