"""How well a map keeps its data's structure, judged the same way for every tool."""

import numpy as np
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors

from bench.data import Array

NEIGHBORS = 10


class Judge:
    def __init__(self, data: Array) -> None:
        self.data = data.astype(float)
        self.radii = NearestNeighbors(n_neighbors=NEIGHBORS).fit(self.data).kneighbors()[0][:, -1]
        self.triplets = np.random.default_rng(0).integers(len(data), size=(3, 100_000))

    def recall(self, positions: Array) -> float:
        """The share of rows' 10 nearest on the map that are no farther than their true 10th."""
        found = KDTree(positions).query(positions, NEIGHBORS + 1)[1]
        others = found != np.arange(len(found))[:, None]
        others[others.all(axis=1), -1] = False
        distances = np.linalg.norm(
            self.data[found[others].reshape(-1, NEIGHBORS)] - self.data[:, None], axis=2
        )
        return float((distances <= self.radii[:, None] * (1 + 1e-6)).mean())

    def triplet_accuracy(self, positions: Array) -> float:
        """How often the map agrees on which of two random rows is nearer to a third: its coarse layout."""

        def first_is_nearer(points: Array) -> Array:
            anchor, first, second = points[self.triplets]
            return np.asarray(
                np.linalg.norm(anchor - first, axis=1) < np.linalg.norm(anchor - second, axis=1)
            )

        return float((first_is_nearer(self.data) == first_is_nearer(positions)).mean())
