import argparse
import os
from pathlib import Path

from bench import (
    align,
    csv_reading,
    data,
    graph,
    kmeans,
    nets,
    npb,
    page,
    probe,
    ranks,
    scale,
    sim,
    tree,
    tsne,
    whole_map,
)
from bench.large_data import KINDS
from bench.limits import measure_limits
from bench.measure import Bench
from bench.tables import WORK


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench")
    parser.add_argument(
        "part",
        nargs="?",
        choices=[
            "tsne",
            "scale",
            "ranks",
            "graph",
            "kmeans",
            "tree",
            "align",
            "nets",
            "sim",
            "probe",
            "npb",
            "map",
            "page",
            "csv",
        ],
        help="default: all but scale and ranks",
    )
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--repeats", type=int, default=5, help="runs of each quick tool; the median counts")
    parser.add_argument("--data", nargs="+", choices=data.SETS, default=list(data.SETS), help="for tsne")
    parser.add_argument(
        "--peers", nargs="*", choices=tsne.PEERS, default=tsne.PEERS, help="for tsne and scale"
    )
    parser.add_argument("--rows", nargs="+", type=int, default=[70_000, 100_000, 1_000_000], help="for scale")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS, help="for scale")
    parser.add_argument("--no-variants", action="store_true", help="for scale: only the default options")
    parser.add_argument(
        "--inpla", nargs="+", type=Path, default=[], help="for nets: its plain and threaded builds"
    )
    parser.add_argument("--programs", nargs="+", type=Path, default=nets.PROGRAMS, help="for nets")
    parser.add_argument("--npb-cpp", type=Path, help="for npb: the folder of NPB-CPP's OpenMP programs")
    parser.add_argument("--npb-class", choices="SWABC", default="A", help="for npb")
    arguments = parser.parse_args()

    WORK.mkdir(parents=True, exist_ok=True)
    limits = measure_limits(arguments.threads)
    bench = Bench(arguments.threads, arguments.repeats, limits)
    print(f"{bench.threads} threads; the median of {bench.repeats} runs, but fewer of slow peers")
    print(f"Limits: {limits.gigaflops:.0f} GFLOP/s (float32), {limits.gigabytes_per_second:.1f} GB/s read")
    if arguments.part in (None, "csv"):
        csv_reading.run(bench)
    if arguments.part in (None, "map"):
        whole_map.run(bench)
    if arguments.part in (None, "page"):
        page.run(bench)
    if arguments.part in (None, "kmeans"):
        kmeans.run(bench)
    if arguments.part in (None, "tree"):
        tree.run(bench)
    if arguments.part in (None, "align"):
        align.run(bench)
    if arguments.part in (None, "nets"):
        nets.run(bench, arguments.inpla, arguments.programs)
    if arguments.part in (None, "sim"):
        sim.run(bench)
    if arguments.part in (None, "probe"):
        probe.run(bench)
    if arguments.part in (None, "npb"):
        npb.run(bench, arguments.npb_cpp, arguments.npb_class)
    if arguments.part in (None, "graph"):
        graph.run(bench)
    if arguments.part == "scale":
        scale.run(bench, arguments.kinds, arguments.rows, not arguments.no_variants, arguments.peers)
    if arguments.part == "ranks":
        ranks.run(bench)
    if arguments.part in (None, "tsne"):
        tsne.run(bench, arguments.data, arguments.peers)


main()
