"""Timing one call inside a tool's own process."""

import json
import re
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

# A call that takes longer runs once.
SLOW_SECONDS = 3


def resident_megabytes(field: str) -> float:
    kilobytes = re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0]
    return int(kilobytes) * 1024 / 1e6


def print_timing(call: Callable[[], Any], repeats: int, describe: Callable[[Any], dict[str, Any]]) -> None:
    """Prints JSON: the median time, the first call's added peak memory, and what `describe` finds."""
    # This resets the peak.
    Path("/proc/self/clear_refs").write_text("5")
    before, seconds, peaks = resident_megabytes("VmRSS"), [], []
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - start)
        peaks.append(resident_megabytes("VmHWM"))
        if len(seconds) == 1 and seconds[0] > SLOW_SECONDS:
            break
    print(json.dumps({"seconds": statistics.median(seconds), "extra": peaks[0] - before, **describe(result)}))
