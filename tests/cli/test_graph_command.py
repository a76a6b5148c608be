"""graph embed, cluster and coarsen, and map --graph, against SciPy and scikit-learn."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import io, linalg, sparse
from scipy.sparse.linalg import eigsh
from sklearn import cluster, metrics, neighbors

METIS = Path("/usr/share/doc/libmetis-dev/examples/graphs")
VILLAGES = "examples/villages.csv"


def read_mesh(name):
    lines = [np.array(line.split(), int) - 1 for line in (METIS / name).read_text().splitlines()[1:]]
    starts = np.cumsum([0, *map(len, lines)])
    return sparse.csr_matrix((np.ones(starts[-1]), np.concatenate(lines), starts))


def lowest_eigenvalues(weights, count):
    masses = sparse.diags(np.ravel(weights.sum(axis=1)))
    if weights.shape[0] < 500:
        return linalg.eigh((masses - weights).toarray(), masses.toarray())[0][1 : count + 1]
    return np.sort(eigsh((masses - weights).tocsc(), count + 1, masses.tocsc(), sigma=-1e-10)[0])[1:]


def normalized_cut(weights, labels):
    return sum(weights[labels == c][:, labels != c].sum() / weights[labels == c].sum() for c in set(labels))


def random_graph(kind, nodes):
    random = np.random.default_rng(nodes)
    later = np.arange(1, nodes)
    ends = {
        "path": (later, later - 1),
        "star with a rim": (np.r_[later, later[1:]], np.r_[0 * later, later[:-1]]),
        "tree": (later, (random.random(nodes - 1) * later).astype(int)),
        "hubs": (np.tile(later, 3), (random.random(3 * nodes - 3) ** 3 * np.tile(later, 3)).astype(int)),
    }[kind]
    half = sparse.csr_matrix((10 ** random.uniform(-1, 1, len(ends[0])), ends), (nodes, nodes))
    return half + half.T


@pytest.mark.parametrize("nodes", [9, 130, 2000])
@pytest.mark.parametrize("kind", ["path", "star with a rim", "tree", "hubs"])
def test_the_embedding_holds_the_lowest_eigenvectors(lanewise, kind, nodes):
    weights = random_graph(kind, nodes)
    io.mmwrite("g.mtx", weights)
    values = lanewise.json("graph", "embed", "g.mtx", "--dimensions", 6, "-o", "e.npy")["eigenvalues"]
    assert values == pytest.approx(lowest_eigenvalues(weights, 6), rel=0.03)
    vectors, masses = np.load("e.npy").astype(float), np.ravel(weights.sum(axis=1))[:, None]
    assert vectors.T @ (masses * vectors) / masses.sum() == pytest.approx(np.eye(6), abs=1e-3)
    assert (vectors * (masses * vectors - weights @ vectors)).sum(0) / masses.sum() == pytest.approx(
        values, rel=1e-3
    )


def test_a_real_mesh_is_cut_as_well_as_by_scikit_learn(lanewise):
    weights = read_mesh("4elt.graph")
    report = lanewise.json("graph", "cluster", METIS / "4elt.graph", "-o", "k.npy")
    assert report["normalized_cut"] == pytest.approx(normalized_cut(weights, np.load("k.npy")))
    theirs = cluster.spectral_clustering(weights, n_clusters=8, random_state=0)
    assert report["normalized_cut"] < 1.05 * normalized_cut(weights, theirs)
    first = Path("k.npy").read_bytes()
    lanewise("graph", "cluster", METIS / "4elt.graph", "-o", "k.npy", "--threads", 5)
    assert Path("k.npy").read_bytes() == first


def test_a_coarse_mesh_keeps_the_eigenvalues_that_it_reports(lanewise):
    weights = read_mesh("4elt.graph")
    report = lanewise.json("graph", "coarsen", METIS / "4elt.graph", "--groups", "groups.csv")
    coarse, groups = io.mmread("coarse.mtx").tocsr(), pd.read_csv("groups.csv")["group"] - 1
    assert coarse.shape[0] == report["coarse_nodes"] == weights.shape[0] // 30
    assert np.ravel(coarse.sum(axis=1)) == pytest.approx(np.bincount(groups, np.ravel(weights.sum(axis=1))))
    assert report["eigenvalues"] == pytest.approx(lowest_eigenvalues(weights, 10), rel=0.02)
    assert report["coarse_eigenvalues"] == pytest.approx(lowest_eigenvalues(coarse, 10), rel=0.02)
    assert report["coarse_eigenvalues"] == pytest.approx(report["eigenvalues"], rel=0.3)
    again = lanewise.json("graph", "embed", "coarse.mtx", "--dimensions", 10)
    assert again["eigenvalues"] == pytest.approx(report["coarse_eigenvalues"], rel=0.02)


KITE = [(1, 2, 1), (1, 3, 2), (2, 3, 1), (3, 4, 5), (4, 5, 1), (2, 5, 3)]
NAMES = dict(enumerate(["Ann", "Bo", "Cy", "Di", "Ed"], 1))


def lines(form, edges=KITE, end="\n"):
    return "".join(form.format(a=a, b=b, w=w, A=NAMES[a], B=NAMES[b]) + end for a, b, w in edges)


SPELLINGS = {
    "plain.txt": lines("{a} {b} {w}"),
    "snap.txt": "# Undirected graph: kite, by hand\n# Nodes: 5 Edges: 6\n# FromNodeId\tToNodeId\n"
    + lines("{a}\t{b}\t{w}"),
    "konect": "% sym weighted\n% 6 5 5\n" + lines("{a} {b}  {w} "),
    "gephi.csv": "Id,Type,Target,Source,Weight\n" + lines("{a}{b},Undirected,{B},{A},{w}", end="\r\n"),
    "excel.csv": "\ufeffFriends;;\n;;\nvon;nach;Stärke\n" + lines("{A};{B};{w},0") + ";;\n",
    "names.csv": lines("{A},{B},{w}"),
    "both-ways.txt": lines("{a} {b} {w}") + lines("{b} {a} {w}", KITE[:4]),
    "repeated.txt": lines("{a} {b} 0.5e-30", [edge for edge in KITE for _ in range(edge[2])]),
    "sparse-ids.txt": lines("{a}000000000 {b}000000000 {w}"),
    "pandas.csv": ",u,v,w\n" + lines("{a}{b},{a},{b},{w}"),
    "r.csv": '"","V1","V2","V3"\n' + lines('"{a}{b}","{A}","{B}",{w}'),
    "networkx.txt": lines("{a} {b} {{'weight': {w}}}"),
    "some-weights.txt": lines("{A} {B} {{'weight': {w}}}").replace("'weight': 1", ""),
    "attributes.csv": lines("{a},{b},{{'color': 'dark red', 'weight': np.float64({w}.0)}}"),
    "named-matrix.csv": ",a,b,c,d,e\na,0,1,2,0,0\nb,1,0,1,0,3\nc,2,1,0,5,0\nd,0,0,5,0,1\ne,0,3,0,1,0\n",
    "numbered-matrix.csv": ",0,1,2,3,4\n0,0,1,2,0,0\n1,1,0,1,0,3\n2,2,1,0,5,0\n3,0,0,5,0,1\n4,0,3,0,1,0\n",
    "typed-matrix.csv": "who;a;b;c;d;e\na;;1;2;;\nb;1;;1;;3\nc;2;1;;5;\nd;;;5;;1\ne;;3;;1;\n",
    "mostly-numbers.csv": "from,to,weight\n" + lines("{a},{b},{w}").replace("4", "4a"),
    "versions.csv": "from,to,weight\n" + lines("1.{a},1.{b},{w}").replace("1.5", "1.10"),
    "countries.csv": "from,to,weight\n" + lines("{A},{B},{w}").replace("Bo", "NA"),
    "matrix.txt": "0 1 2 0 0\n1 0 1 0 3\n2 1 0 5 0\n0 0 5 0 1\n0 3 0 1 0\n",
    "general.mtx": "%%MatrixMarket matrix coordinate real general\n5 5 6\n" + lines("{a} {b} -{w}"),
    "metis.txt": "% kite\n5 6 001\n2 1 3 2\n1 1 3 1 5 3\n% third\n1 2 2 1 4 5\n3 5 5 1\n4 1 2 3\n\n",
    "sizes.graph": "\r\n7 7 ".join(
        ["5 6 11 2", "2 1 3 2", "1 1 3 1 5 3", "1 2 2 1 4 5", "3 5 5 1", "4 1 2 3"]
    ),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_of_a_graph_gives_the_same(lanewise, name):
    first, second, weight = np.array(KITE).T
    half = sparse.csr_matrix((weight, (first - 1, second - 1)), (5, 5), float)
    Path(name).write_bytes(SPELLINGS[name].encode())
    Path(f"{name}.gz").write_bytes(gzip.compress(SPELLINGS[name].encode()))
    for file in (name, f"{name}.gz"):
        report = lanewise.json("graph", "embed", file)
        assert (report["nodes"], report["edges"]) == (5, 6)
        assert report["eigenvalues"] == pytest.approx(lowest_eigenvalues(half + half.T, 4), rel=1e-5)


@pytest.mark.parametrize(
    "text", ["Ann Bo\nBo Cy\nCy Ann\n", "3 1\n1 2\n2 3\n", "from,to\n=1+1,b\nb,c\nc,=1+1\n"]
)
def test_a_triangle_keeps_its_first_edge(lanewise, text):
    Path("g.txt").write_text(text)
    assert lanewise.json("graph", "cluster", "g.txt", "-k", 2)["edges"] == 3
    assert "\n=" not in Path("labels.csv").read_text()


def test_a_square_array_with_nan_is_refused(lanewise):
    weights = np.ones((5, 5))
    weights[1, 2] = np.nan
    np.save("g.npy", weights)
    assert "between nodes 2 and 3 is nan" in lanewise("graph", "embed", "g.npy", status=2).stderr


def test_a_first_edge_that_counts_from_zero_is_no_header(lanewise):
    Path("star.txt").write_text("".join(f"0 {node}\n" for node in range(1, 60)))
    np.save("ends.npy", np.loadtxt("star.txt", int).T)
    assert [lanewise.json("graph", "cluster", name)["edges"] for name in ("star.txt", "ends.npy")] == [59, 59]


@pytest.mark.parametrize("kind", ["outlying points", "unequal weights"])
def test_loosely_attached_nodes_keep_their_eigenvectors(lanewise, kind):
    random = np.random.default_rng(0)
    if kind == "outlying points":
        half = neighbors.kneighbors_graph(random.normal(size=(70_000, 2)), 14, mode="distance")
        half.data = np.exp(-0.5 * (half.data / half.max(axis=1).mean()) ** 2) + 1e-10
    else:
        line = sparse.eye(100, k=1)
        half = sparse.kronsum(line, line).tocsr()
        half.eliminate_zeros()
        half.data = np.exp(3 * random.normal(size=half.nnz))
    weights = half.maximum(half.T)
    io.mmwrite("g.mtx", weights)
    values = lanewise.json("graph", "embed", "g.mtx", "--dimensions", 6)["eigenvalues"]
    # The outliers' values are near 1e-8, at the limit of float32. A lost one would shift the rest by more.
    assert values == pytest.approx(
        lowest_eigenvalues(weights, 6), rel=0.1 if kind == "outlying points" else 0.05
    )


def test_separate_parts_and_loops(lanewise):
    parts = [
        random_graph("hubs", 700),
        random_graph("hubs", 300),
        np.ones((2, 2)),
        np.ones((1, 1)),
        np.zeros((1, 1)),
    ]
    io.mmwrite("g.mtx", sparse.block_diag(parts) + sparse.diags(np.arange(1004) < 50, dtype=float))
    report = lanewise.json("graph", "cluster", "g.mtx", "-k", 2, "-o", "k.npy")
    assert np.load("k.npy").tolist() == [0] * 700 + [1] * 300 + [-1] * 4
    assert report["normalized_cut"] == 0 and "Left out 4 node(s) in 3" in " ".join(report["notes"])
    values = lanewise.json("graph", "embed", "g.mtx", "--dimensions", 4)["eigenvalues"]
    assert values == pytest.approx(
        lowest_eigenvalues(io.mmread("g.mtx").tocsr()[:1000, :1000], 4), 0.03, 1e-9
    )
    assert lanewise.json("graph", "coarsen", "g.mtx", "--ratio", 1e9)["coarse_nodes"] == 5


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("g.txt", "1 1\n2 2\n", "no edge joins two different nodes"),
        ("g.csv", "a,b,weight\n1,2,1\n2,3,-1\n", "data row 2 is -1"),
        ("g.csv", "a,b\n1,2\n2,\n3,1\n", "data row 2 lacks a node"),
        ("g.csv", "a\n1\n2\n", "two nodes"),
        ("g.graph", "3 2\n2\n1 4\n2\n", "line 3: '4' is not a node from 1 to 3"),
        ("g.graph", "3 2\n2\n1 3\n", "cut off"),
        ("g.mtx", "%%MatrixMarket matrix coordinate pattern general\n2 3 1\n1 2\n", "is square"),
        ("g.mtx", "%%MatrixMarket matrix coordinate pattern general\n999999999 999999999 1\n1 2\n", "limit"),
    ],
)
def test_a_bad_graph_is_refused(lanewise, name, text, cause):
    Path(name).write_text(text)
    error = lanewise("graph", "embed", name, status=2).stderr
    assert cause in error and name in error and not Path("embedding.csv").exists()


def test_the_map_of_a_graph_keeps_its_villages_apart(lanewise):
    lanewise("map", "--graph", VILLAGES, "--table", "rows.csv")
    rows = pd.read_csv("rows.csv")
    villages = rows["node"].str.split().str[0]
    assert metrics.adjusted_rand_score(villages, rows["cluster"]) == 1
    assert metrics.silhouette_score(rows[["x", "y"]], villages) > 0.5
