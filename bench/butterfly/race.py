"""Timing short calls side by side in one process."""

import statistics
import time
from collections.abc import Callable, Collection, Mapping

Call = Callable[[], object]
ROUNDS = 5
# A pool's idle threads spin for up to 0.2 s, and would slow the next pool.
SETTLING_SECONDS = 0.25


def median_within(call: Call, seconds: float) -> float:
    times: list[float] = []
    end = time.perf_counter() + seconds
    while not times or time.perf_counter() < end:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def race(calls: Mapping[str, Call], own_threads: Collection[str] = ()) -> dict[str, float]:
    """Each call's median seconds. They take turns; `own_threads` names those outside PyTorch's pool."""
    rounds: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(ROUNDS):
        for name, call in calls.items():
            pause = SETTLING_SECONDS if name in own_threads else 0
            time.sleep(pause)
            median_within(call, 0.03)
            rounds[name].append(median_within(call, 0.05))
            time.sleep(pause)
    return {name: statistics.median(times) for name, times in rounds.items()}


def microseconds(seconds: float) -> str:
    return f"{1e6 * seconds:,.{1 if seconds < 1e-4 else 0}f}"
