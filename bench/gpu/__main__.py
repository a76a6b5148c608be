import argparse

import numpy as np
import torch

from bench.gpu import align, baselines, kmeans, nets, npb, sim, tsne
from bench.gpu.host import Host
from bench.tables import BUILD, WORK

PARTS = {
    "kmeans": kmeans.run,
    "tsne": tsne.run,
    "reorder": tsne.run_reordering,
    "align": align.run,
    "nets": nets.run,
    "sim": sim.run,
    "npb": npb.run,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev gpu")
    parser.add_argument("--device", default="cuda", help="as for lanewise (default cuda)")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--shrink", type=int, default=1, help="divide all row counts, for a small device")
    parser.add_argument("--repeats", type=int, default=3, help="runs after a warm-up; the median counts")
    arguments = parser.parse_args()

    WORK.mkdir(parents=True, exist_ok=True)
    host = Host(arguments.device, arguments.repeats, arguments.shrink)
    pixels = np.fromfile(BUILD / "data/fashion-mnist.idx", np.uint8, offset=16).reshape(-1, 784)
    fashion = torch.from_numpy(pixels[: len(pixels) // host.shrink]).to(host.torch_device)
    print(f"lanewise on {host.device}; PyTorch {torch.__version__} on {host.torch_device}")
    limits = baselines.measure_limits(host)
    print(f"Limits: copy {limits.bytes_per_second / 1e9:.0f} GB/s, float32 {limits.flops / 1e9:.0f} GFLOP/s")
    for part in arguments.parts:
        PARTS[part](host, fashion, limits)


main()
