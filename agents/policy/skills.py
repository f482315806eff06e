"""The kinds of auction and doubling that a policy can have learned. The heuristic plays the others."""

from ddz_env import Rules

BID = "bid"
RELEASED_SKILLS = (BID,)  # assumed for a policy whose file lists no skills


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
