"""The whole of `map`, from file to page, against t-SNE alone on the same file."""

from bench.data import FASHION_IMAGES, FASHION_LABELS
from bench.measure import Bench, median
from bench.tables import WORK, print_header, print_row

TSNE_STAGES = [
    "pca",
    "duplicates",
    "neighbors",
    "affinities",
    "start",
    "reorder",
    "attraction",
    "repulsion",
    "update",
    "stop",
    "divergence",
]


def run(bench: Bench) -> None:
    # The two take turns, so that a busy spell on the machine slows both.
    pairs = [
        (
            bench.lanewise_once("map", FASHION_IMAGES, "--labels", FASHION_LABELS, "-o", WORK / "map.html"),
            bench.lanewise_once("tsne", FASHION_IMAGES, "-o", WORK / "xy.npy"),
        )
        for _ in range(bench.repeats)
    ]
    whole, alone = (median(list(runs)) for runs in zip(*pairs, strict=True))
    stages = whole.report["stages"]
    within = sum(stages[stage] for stage in TSNE_STAGES)
    print_header("Fashion-MNIST, 70,000 x 784", "run", "seconds", "map against it", "MB")
    print_row("map", f"{whole.seconds:.2f}", "", f"{whole.megabytes:.0f}")
    print_row(
        "tsne", f"{alone.seconds:.2f}", f"{whole.seconds / alone.seconds:.2f}x", f"{alone.megabytes:.0f}"
    )
    print_row("map's own t-SNE stages", f"{within:.2f}", f"{whole.seconds / within:.2f}x", "")
    print("\nStages: " + ", ".join(f"{stage} {seconds:.3f}" for stage, seconds in stages.items()))
    # Half of the covariance, and the projection on 50 axes.
    rate = 70_000 * 784 * (784 + 2 * 50) / stages["pca"] / 1e9
    print(f"PCA: {rate:.0f} GFLOP/s, {rate / bench.limits.gigaflops:.0%} of the limit.")
