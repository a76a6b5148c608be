"""Checks of single options. Each returns the value as the extension takes it, or names it in an error."""

import math
import os
import stat
import sys
from numbers import Integral, Real
from typing import Any, NoReturn, TypeVar

from lanewise import _core

T = TypeVar("T")


def refuse(name: str, value: object, reason: str) -> NoReturn:
    raise ValueError(f"{name}={value!r} cannot be used: {reason}")


def whole(name: str, value: Any, least: int, most: int = sys.maxsize) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        limit = "" if most == sys.maxsize else f" to {most}"
        refuse(name, value, f"it must be a whole number from {least}{limit}")
    return int(value)


def number(name: str, value: Any, least: float, most: float = math.inf) -> float:
    if not isinstance(value, Real) or not math.isfinite(value) or not least <= float(value) <= most:
        limit = "" if most == math.inf else f" to {most:g}"
        refuse(name, value, f"it must be a number from {least:g}{limit}")
    return float(value)


def choice(name: str, value: Any, *allowed: T) -> T:
    for option in allowed:
        if not getattr(value, "ndim", 0) and value == option:
            return option
    refuse(name, value, f"it must be {' or '.join(repr(option) for option in allowed)}")


def count_or_auto(name: str, value: Any) -> int | None:
    return None if isinstance(value, str) and value == "auto" else whole(name, value, 1)


def require_file(path: Any) -> None:
    # Ctrl-C could not end a read that waits on a pipe.
    if stat.S_IFMT(os.stat(path).st_mode) not in (stat.S_IFREG, stat.S_IFDIR):
        raise ValueError(f"{os.fsdecode(path)} is not a plain file")


def metric(value: Any) -> _core.Metric:
    return _core.Metric[choice("metric", value, "euclidean", "cosine")]


def device(value: Any) -> str:
    if not isinstance(value, str):
        refuse("device", value, "it must be 'auto', 'cpu', 'cuda[:N]' or 'opencl[:N]'")
    return value


def thread_count(given: Any) -> int:
    return threads() if given is None else whole("threads", given, 1, 1024)


def context(device_name: Any, threads: Any) -> _core.Context:
    return _core.Context(device(device_name), thread_count(threads))


def threads(n_jobs: Any = None) -> int:
    """Counts as joblib does, where -1 is all cores; 0 tells the library to take them all.

    None follows OMP_NUM_THREADS, as scikit-learn's threads do: joblib sets it to share the cores among its
    processes.
    """
    cores = os.cpu_count() or 1
    if n_jobs is None:
        limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
        return min(int(limit), cores) if limit.isdecimal() else 0
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        refuse("n_jobs", n_jobs, "it must be None, or a whole number other than 0")
    count = int(n_jobs)
    return count if count > 0 else 0 if count == -1 else max(cores + 1 + count, 1)
