import argparse
import os

import torch
from threadpoolctl import threadpool_limits

from bench.butterfly import layers, peers, products, training
from bench.limits import measure_limits
from bench.tables import WORK

PARTS = {"products": products.run, "layers": layers.run, "peers": peers.run, "training": training.run}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench butterfly")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    arguments = parser.parse_args()

    WORK.mkdir(parents=True, exist_ok=True)
    limits = measure_limits(arguments.threads)
    torch.set_num_threads(arguments.threads)
    torch.manual_seed(0)
    print(f"{arguments.threads} threads, float32, PyTorch {torch.__version__}")
    print(f"Limits: {limits.gigaflops:.0f} GFLOP/s, {limits.gigabytes_per_second:.1f} GB/s read")
    with threadpool_limits(arguments.threads):
        for part in arguments.parts:
            PARTS[part](limits)


main()
