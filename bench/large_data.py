"""Tables of 50 columns and any number of rows, in random order."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA

from bench import data
from bench.tables import WORK

COLUMNS, SIDE, BATCH = 50, 28, 1000
KINDS = ["moved", "synthetic"]


def resampling(angle: float, shift: data.Array) -> sparse.csr_array:
    """The matrix that turns and shifts an image, by bilinear interpolation."""
    middle = (SIDE - 1) / 2
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    source = (np.argwhere(np.ones((SIDE, SIDE))) - middle) @ turn + middle + shift
    corners = np.floor(source)[:, None] + np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    weights = (1 - np.abs(corners - source[:, None])).prod(axis=2) * ((corners >= 0) & (corners < SIDE)).all(
        axis=2
    )
    pixels = (corners.clip(0, SIDE - 1) @ [SIDE, 1]).astype(int)
    return sparse.csr_array(
        (weights.ravel(), pixels.ravel(), np.arange(0, pixels.size + 1, 4)), (SIDE**2,) * 2
    )


def moved_images(random: np.random.Generator) -> Iterator[data.Array]:
    """Fashion-MNIST's, by up to 10 degrees and 2 pixels, on the principal axes of the originals."""
    pixels = data.fashion_pixels()
    axes = PCA(COLUMNS, svd_solver="covariance_eigh").fit(pixels.astype(np.float32)).components_.T
    while True:
        move = resampling(np.radians(random.uniform(-10, 10)), random.uniform(-2, 2, 2))
        images = pixels[random.choice(len(pixels), BATCH, replace=False)].astype(np.float32)
        yield images @ (move.T @ axes).astype(np.float32)


def synthetic_rows(random: np.random.Generator) -> Iterator[data.Array]:
    """40 unequal clusters, each along 10 axes of its own with falling widths, and a little noise."""
    centers, shares = random.normal(0, 1, (40, COLUMNS)), random.dirichlet(np.full(40, 2))
    axes = random.normal(0, 0.5, (40, 10, COLUMNS)) * 0.8 ** np.arange(10)[:, None]
    while True:
        cluster = random.choice(40, p=shares)
        spread = random.normal(size=(BATCH, 10)) @ axes[cluster]
        yield centers[cluster] + spread + random.normal(0, 0.02, (BATCH, COLUMNS))


def large_table(kind: str, rows: int) -> Path:
    path = WORK / f"{kind}-{rows}.npy"
    if not path.exists():
        random = np.random.default_rng(0)
        batches = (moved_images if kind == "moved" else synthetic_rows)(random)
        table, order = np.empty((rows, COLUMNS), np.float32), random.permutation(rows)
        for first in range(0, rows, BATCH):
            table[order[first : first + BATCH]] = next(batches)[: rows - first]
        np.save(path, table)
    return path
