"""This machine's limits, by BLAS: a matrix product for arithmetic, a matrix-vector one for memory."""

import timeit
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits


@dataclass
class Limits:
    gigaflops: float
    gigabytes_per_second: float


def measure_limits(threads: int) -> Limits:
    square, tall = np.ones((3000, 3000), np.float32), np.ones((100_000, 3000), np.float32)
    with threadpool_limits(threads):
        product = min(timeit.repeat(lambda: square @ square, number=1, repeat=8))
        sweep = min(timeit.repeat(lambda: tall @ square[0], number=1, repeat=8))
    return Limits(2 * len(square) ** 3 / product / 1e9, tall.nbytes / sweep / 1e9)
