"""How well a map keeps its data's structure, judged the same way for every tool."""

import numpy as np
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors

from bench.data import Array

NEIGHBORS = 10


class Judge:
    def __init__(self, data: Array, sample: int | None = None) -> None:
        """With `sample`, recall is that of so many rows."""
        random = np.random.default_rng(0)
        self.data = data.astype(float) if sample is None else data
        self.triplets = random.integers(len(data), size=(3, 100_000))
        self.rows = (
            np.arange(len(data)) if sample is None else random.choice(len(data), sample, replace=False)
        )
        nearest = (
            NearestNeighbors(n_neighbors=NEIGHBORS + 1).fit(self.data).kneighbors(self.data[self.rows])[1]
        )
        self.radii = self.distances_to(nearest).max(axis=1)

    def distances_to(self, others: Array) -> Array:
        return np.asarray(np.linalg.norm(self.data[others] - self.data[self.rows, None], axis=2))

    def recall(self, positions: Array) -> float:
        """The share of rows' 10 nearest on the map that are no farther than their true 10th."""
        found = KDTree(positions, balanced_tree=False).query(positions[self.rows], NEIGHBORS + 1)[1]
        others = found != self.rows[:, None]
        others[others.all(axis=1), -1] = False
        distances = self.distances_to(found[others].reshape(-1, NEIGHBORS))
        return float((distances <= self.radii[:, None] * (1 + 1e-6)).mean())

    def triplet_accuracy(self, positions: Array) -> float:
        """How often the map agrees on which of two random rows is nearer to a third: its coarse layout."""

        def first_is_nearer(points: Array) -> Array:
            anchor, first, second = points[self.triplets]
            return np.asarray(
                np.linalg.norm(anchor - first, axis=1) < np.linalg.norm(anchor - second, axis=1)
            )

        return float((first_is_nearer(self.data) == first_is_nearer(positions)).mean())
