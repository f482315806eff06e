"""The limits of the service. docs/service.md states them too."""

from ddz_env.kernel import MAX_LEGAL

MAX_BODY_BYTES = 1 << 17  # With wild cards, one hand's moves in `allowed` can take over 64 KB.
REQUESTS_PER_SECOND = 20_000  # from one address
IDLE_SECONDS = 120  # This is longer than a player's turn, and than the 60 seconds for which proxies wait.
MAX_TOP, MAX_SEARCHED_TOP, MAX_DEALS = MAX_LEGAL, 20, 2000
