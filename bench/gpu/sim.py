"""Simulations on a device beside the CPU path, and the size from which the device pays."""

from torch import Tensor

from bench.gpu import baselines
from bench.gpu.host import Host
from bench.tables import BUILD, WORK, print_header, print_row

STEPS = 100
CLOUD = """model = "particles"
dt = 0.001
fields = {gravity = [0, 0, -9.81], drag = 0.1}
plane = {normal = [0, 0, 1]}
start = {generator = "ball", center = [0, 0, 1], spread = 1}
"""
# The scene, its settings, and the key and values of its size.
CASES = {
    "particles": ("", [], "start.count", [10**4, 10**5, 10**6, 10**7]),
    "direct": (
        "plummer",
        ["method=direct", "precision=float32"],
        "start.count",
        [1024, 4096, 16384, 65536, 135168],
    ),
    "tree": ("plummer", ["method=tree", "precision=float32"], "start.count", [4096, 32768, 262144]),
    "atoms": ("lj-melt", [], "start.cells", [5, 10, 20, 40, 60]),
    "spins": ("ising", [], "size", [256, 1024, 4096, 16384]),
}


def run(host: Host, _fashion: Tensor, limits: baselines.Limits) -> None:
    cloud = WORK / "cloud.toml"
    cloud.write_text(CLOUD)
    names = "model", "particles", "ms a step", "CPU path", "whole run's lead", "of the limit"
    print_header(f"sim: {STEPS} steps; the whole run has the device's start and all transfers", *names)
    for name, (example, settings, key, sizes) in CASES.items():
        scene = BUILD.parent / f"examples/scenes/{example}.toml" if example else cloud
        for size in sizes if host.shrink == 1 else sizes[:1]:
            own = [f"--set={own}" for own in (*settings, f"{key}={size}", f"steps={STEPS}", f"every={STEPS}")]
            ours, cpu = host.lanewise("sim", scene, *own), host.lanewise_once("cpu", "sim", scene, *own)
            count, step = ours["particles"], ours["stages"]["step"] / STEPS
            # By custom, a pair counts as 20 operations.
            share = f"{20 * count**2 / step / limits.flops:.0%}" if name == "direct" else ""
            if name == "particles":
                # A frame after each step keeps the steps from being fused.
                alone = host.lanewise("sim", scene, *own, "--set=every=1")["stages"]["step"] / STEPS
                share = f"{48 * count / alone / limits.bytes_per_second:.0%} for single steps"
            times = (f"{1e3 * seconds:.3f}" for seconds in (step, cpu["stages"]["step"] / STEPS))
            print_row(name, f"{count:,}", *times, f"{cpu['seconds'] / ours['seconds']:.2f}x", share)
