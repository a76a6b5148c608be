"""Embedding and coarsening a real mesh, beside scikit-learn. Alone: THREADS SOLVER GRAPH OUTPUT."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.manifold import spectral_embedding

from bench.data import Array
from bench.measure import Bench
from bench.tables import WORK, print_header, print_row

GRAPHS = Path("/usr/share/doc/libmetis-dev/examples/graphs")
SOLVERS = ["amg", "lobpcg", "arpack"]
CLUSTERS = 8
PATIENCE_SECONDS = 120


def read_mesh(path: Path) -> sparse.csr_matrix:
    lines = [np.array(line.split(), np.int32) - 1 for line in path.read_text().splitlines()[1:]]
    starts = np.cumsum([0, *map(len, lines)], dtype=np.int32)
    return sparse.csr_matrix((np.ones(starts[-1]), np.concatenate(lines), starts))


def normalized_cut(weights: sparse.csr_matrix, embedding: Array) -> float:
    """Every tool's embedding is clustered alike."""
    labels = KMeans(CLUSTERS, n_init=10, random_state=0).fit_predict(embedding)
    members = sparse.csr_matrix((np.ones(len(labels)), (labels, np.arange(len(labels)))))
    between = (members @ weights @ members.T).toarray()
    return float((1 - between.diagonal() / between.sum(axis=1)).sum())


def compare(bench: Bench, path: Path) -> None:
    weights, output = read_mesh(path), WORK / "embedding.npy"
    title = f"{path.stem}: {weights.shape[0]:,} nodes in {CLUSTERS - 1} dimensions"
    print_header(title, "tool", "seconds", "against lanewise", "normalised cut")
    ours = bench.lanewise("graph", "embed", path, "--dimensions", CLUSTERS - 1, "-o", output)
    seconds = ours.seconds - ours.report["stages"]["read"] - ours.report["stages"]["write"]
    print_row(
        "lanewise, less its files", f"{seconds:.2f}", "1x", f"{normalized_cut(weights, np.load(output)):.4f}"
    )
    for solver in SOLVERS:
        command = [
            "timeout",
            PATIENCE_SECONDS,
            sys.executable,
            "-m",
            "bench.graph",
            bench.threads,
            solver,
            path,
            output,
        ]
        try:
            runs = bench.repeats if solver == SOLVERS[0] else 1
            theirs = statistics.median(bench.process(command).report["seconds"] for _ in range(runs))
        except subprocess.CalledProcessError:
            print_row(solver, f"no result within {PATIENCE_SECONDS}")
            continue
        print_row(
            solver,
            f"{theirs:.2f}",
            f"{theirs / seconds:.0f}x",
            f"{normalized_cut(weights, np.load(output)):.4f}",
        )
    coarse = bench.lanewise("graph", "coarsen", path, "-o", WORK / "coarse.mtx")
    errors = np.abs(np.divide(coarse.report["coarse_eigenvalues"], coarse.report["eigenvalues"]) - 1)
    found = coarse.report
    print(f"\nReading and writing take {ours.seconds - seconds:.2f} s.")
    print(f"Coarsened to {found['coarse_nodes']:,} nodes in {found['stages']['coarsen']:.2f} s.")
    print(f"After a scale of {found['scale']:.3f}, the first ten eigenvalues are off by", end=" ")
    print(f"{errors.mean():.1%} on average and {errors.max():.1%} at most.")


def run(bench: Bench) -> None:
    compare(bench, GRAPHS / "mdual.graph")


def main(_threads: str, solver: str, path: str, output: str) -> None:
    weights, start = read_mesh(Path(path)), time.perf_counter()
    embedding = spectral_embedding(weights, n_components=CLUSTERS - 1, eigen_solver=solver, random_state=0)
    print(json.dumps({"seconds": time.perf_counter() - start}))
    np.save(output, embedding)


if __name__ == "__main__":
    main(*sys.argv[1:])
