"""One-line notices, which go to the standard error so that JSON output stays valid."""

from collections.abc import Collection, Iterable

from ddz_agents.specs.provenance import unlearned_rules
from ddz_env import Rules

from .terminal import console


def tell_unlearned_rules(specs: Iterable[str], rule_sets: Collection[Rules], bidding: bool = True) -> None:
    for spec in dict.fromkeys(specs):
        if notice := unlearned_rules(spec, rule_sets, bidding):
            console(stderr=True).print(notice, soft_wrap=True)
