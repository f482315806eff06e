"""The gain from a second rank, beside the most that this machine allows: two unconnected runs at once."""

from concurrent.futures import ThreadPoolExecutor

from training import ours

MINUTES = 0.5

if __name__ == "__main__":
    one, two = ours(1, MINUTES)[0], ours(2, MINUTES)[0]
    with ThreadPoolExecutor() as pool:
        apart = sum(rate for rate, _ in pool.map(ours, [1, 1], [MINUTES] * 2))
    print(f"one rank: {one:,.0f} steps/s; two: {two:,.0f}; ratio {two / one:.2f}")
    print(f"two unconnected runs: {apart:,.0f}; ratio {apart / one:.2f}")
