"""Real data from Debian's packages: Fashion-MNIST, and UCI sets from r-cran-mlbench."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import rdata
from numpy.typing import NDArray
from sklearn.decomposition import PCA

from bench.tables import BUILD

Array = NDArray[Any]

FASHION_IMAGES = BUILD / "data/fashion-mnist.idx"
FASHION_LABELS = BUILD / "data/fashion-mnist-labels.csv"
MLBENCH = Path("/usr/lib/R/site-library/mlbench/data")


def fashion_pixels() -> Array:
    return np.fromfile(FASHION_IMAGES, np.uint8, offset=16).reshape(-1, 784)


@cache
def fashion_components() -> Array:
    return np.asarray(PCA(50, svd_solver="covariance_eigh").fit_transform(fashion_pixels().astype(float)))


def mlbench_frame(name: str) -> Any:
    return rdata.read_rda(MLBENCH / f"{name}.rda", default_encoding="ascii")[name]


def mlbench_numbers(name: str) -> Array:
    return np.asarray(mlbench_frame(name).select_dtypes("number"), float)


SETS: dict[str, Callable[[], Array]] = {
    "fashion-10k": lambda: fashion_components()[:10_000],
    "satellite": lambda: mlbench_numbers("Satellite"),
    "letter": lambda: mlbench_numbers("LetterRecognition"),
    "shuttle": lambda: mlbench_numbers("Shuttle"),
    "fashion-70k": fashion_components,
}
