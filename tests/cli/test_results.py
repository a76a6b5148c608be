"""Whole commands, against scikit-learn's answers."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import cluster, datasets, decomposition, manifold, metrics, neighbors

GARDEN = "examples/garden.csv"


def recall(data, positions):
    graphs = [neighbors.kneighbors_graph(points, 10) for points in (data, positions)]
    return graphs[0].multiply(graphs[1]).sum() / (10 * len(data))


@pytest.mark.parametrize("seed", range(3))
def test_map_finds_and_explains_the_wine_cultivars(lanewise, seed):
    frame, cultivars = datasets.load_wine(as_frame=True, return_X_y=True)
    frame.to_csv("wine.csv", index=False)
    report = lanewise.json("map", "wine.csv", "--table", "rows.csv", "--seed", seed)
    clusters = pd.read_csv("rows.csv")["cluster"]
    assert report["k"] == len(report["rules"]) == 3
    assert metrics.adjusted_rand_score(cultivars, clusters) > 0.8
    for rule in report["rules"]:
        assert min(rule["precision"], rule["recall"]) >= 0.8
        conditions = [condition.split() for condition in rule["text"].split(" and ")]
        assert len(conditions) <= 4
        selected = frame.eval(" and ".join(f"`{name}` {sign} {value}" for name, sign, value in conditions))
        assert metrics.f1_score(clusters == rule["cluster"], selected) > 0.85


@pytest.mark.parametrize("groups", [2, 7, 20])
def test_map_finds_the_number_of_groups(lanewise, groups):
    data, labels = datasets.make_blobs(2000, 8, centers=groups, center_box=(-30, 30), random_state=groups)
    pd.DataFrame(data * 10.0 ** np.arange(8), columns=list("abcdefgh")).assign(group=labels).to_csv(
        "t.csv", index=False
    )
    report = lanewise.json("map", "t.csv", "--label", "group")
    assert (report["k"], report["adjusted_rand"]) == (groups, 1)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_tsne_is_as_good_as_scikit_learns(lanewise, metric):
    data = datasets.load_digits().data[:1400]
    np.save("digits.npy", data)
    report = lanewise.json("tsne", "digits.npy", "-o", "xy.npy", "--pca", 0, "--metric", metric)
    if metric == "cosine":
        data = data / np.linalg.norm(data, axis=1, keepdims=True)
    theirs = manifold.TSNE(random_state=0).fit(data)
    assert recall(data, np.load("xy.npy")) > recall(data, theirs.embedding_) - 0.01
    assert report["kl_divergence"] == pytest.approx(theirs.kl_divergence_, abs=0.04)
    assert {"read", "neighbors", "attraction", "repulsion"} <= report["stages"].keys()


def test_kmeans_equals_scikit_learns_from_the_same_start(lanewise):
    data, cultivars = datasets.load_wine(return_X_y=True)
    for name, array in {"data": data, "start": data[::30], "cultivars": cultivars}.items():
        np.save(name, array)
    options = ["--init", "start.npy", "--tol", 0, "--centers", "centers.csv", "--labels", "cultivars.npy"]
    report = lanewise.json("kmeans", "data.npy", "-o", "k.npy", *options)
    theirs = cluster.KMeans(6, init=data[::30], tol=0).fit(data)
    assert np.array_equal(np.load("k.npy"), theirs.labels_)
    assert pd.read_csv("centers.csv").to_numpy() == pytest.approx(theirs.cluster_centers_)
    assert report["inertia"] == pytest.approx(theirs.inertia_)
    assert report["adjusted_rand"] == pytest.approx(metrics.adjusted_rand_score(cultivars, theirs.labels_))
    assert lanewise.json("kmeans", "data.npy", "--init", "centers.csv")["iterations"] == 1


@pytest.fixture
def fashion(root):
    return np.fromfile(root / "build/data/fashion-mnist.idx", np.uint8, offset=16).reshape(-1, 784)


def test_the_stop_and_our_pca_lose_little_on_fashion_mnist(lanewise, fashion):
    components = decomposition.PCA(50, svd_solver="full").fit_transform(fashion[:5000])
    np.save("images.npy", fashion[:5000])
    np.save("components.npy", components)
    assert lanewise.json("tsne", "images.npy", "-o", "auto.npy")["stop_reason"].startswith("settled")
    lanewise("tsne", "components.npy", "-o", "long.npy", "--iterations", 3000)
    assert recall(components, np.load("auto.npy")) > recall(components, np.load("long.npy")) - 0.015


def test_map_writes_the_same_bytes_on_any_threads(lanewise, fashion):
    np.save("images.npy", fashion[:12_000])
    pages = set()
    for threads in (1, 2, 16):
        lanewise("map", "images.npy", "--threads", threads, "--table", "rows.csv")
        pages.add(Path("map.html").read_bytes() + Path("rows.csv").read_bytes())
    assert len(pages) == 1


@pytest.mark.parametrize("text", ["a\n1\n", "a,b\n1,2\n3,5\n", "a\n1\n5\n6\n", "a,b\n" + "1,1\n" * 50])
def test_map_of_the_smallest_tables(lanewise, text):
    report = lanewise.json("map", "-", "--table", "rows.csv", input=text.encode())
    rows = pd.read_csv("rows.csv")
    assert len(rows) == report["rows"] == text.count("\n") - 1
    assert np.isfinite(rows[["x", "y"]].to_numpy()).all()
    assert [rule["cluster"] for rule in report["rules"]] == sorted(set(rows["cluster"]))
