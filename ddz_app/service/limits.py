"""What the service accepts. docs/service.md states these."""

from ddz_env.kernel import MAX_LEGAL

MAX_BODY_BYTES = 1 << 17  # with wild cards, one hand's moves in `allowed` can pass 64 KB
REQUESTS_PER_SECOND = 20_000  # from one address
IDLE_SECONDS = 120  # longer than a player's turn, and than the 60 seconds for which proxies keep a connection
MAX_TOP, MAX_SEARCHED_TOP, MAX_DEALS = MAX_LEGAL, 20, 2000
