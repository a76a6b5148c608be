"""One decision tree at full depth, beside its peers."""

import numpy as np
from sklearn.datasets import make_classification

from bench import data
from bench.measure import Bench
from bench.tables import WORK, print_header, print_row


def compare(
    bench: Bench, name: str, rows: data.Array, labels: data.Array, trained: int, peers: list[str]
) -> None:
    path, rows = WORK / "labelled.npz", rows.astype(np.float32)
    np.savez(path, rows[:trained], labels[:trained], rows[trained:], labels[trained:])
    title = f"{name}: {trained:,} x {rows.shape[1]} float32, tested on {len(rows) - trained:,} more"
    print_header(title, "tool", "seconds", "against lanewise", "accuracy", "leaves", "extra MB")
    ours = bench.module("tree_tools", bench.repeats, "lanewise", path)
    for tool in ["lanewise", *peers]:
        found = ours if tool == "lanewise" else bench.module("tree_tools", 1, tool, path)
        figures = [f"{found.report['accuracy']:.4f}", found.report["leaves"], f"{found.report['extra']:.0f}"]
        print_row(tool, f"{found.seconds:.2f}", f"{found.seconds / ours.seconds:.1f}x", *figures)
    # An entry is read once in each node that its row passes.
    rate = 8 * ours.report["visits"] * np.count_nonzero(rows) / len(rows) / ours.seconds / 1e9
    print(
        f"\nLists read at about {rate:.1f} GB/s, {rate / bench.limits.gigabytes_per_second:.0%} of the limit."
    )


def fashion_classes() -> data.Array:
    names = data.FASHION_LABELS.read_text().splitlines()[-70_000:]
    return np.unique(names, return_inverse=True)[1]


def continuous_rows(count: int) -> tuple[data.Array, data.Array]:
    rows, labels = make_classification(
        count, 40, n_informative=20, n_redundant=10, flip_y=0.05, random_state=0
    )
    return rows, labels


def run(bench: Bench) -> None:
    # LightGBM needs a tree for each of several classes, so it has no tree to compare here.
    compare(bench, "Fashion-MNIST", data.fashion_pixels(), fashion_classes(), 60_000, ["scikit-learn", "YDF"])
    rows, labels = continuous_rows(350_000)
    compare(bench, "make_classification", rows, labels, 300_000, ["scikit-learn", "YDF", "LightGBM"])
