"""The NAS Parallel Benchmarks on a device and on the CPU. A run that does not verify stops this."""

from torch import Tensor

from bench.gpu import baselines
from bench.gpu.host import Host
from bench.npb import NAMES
from bench.tables import print_header, print_row


def run(host: Host, _fashion: Tensor, _limits: baselines.Limits) -> None:
    size = "B" if host.shrink == 1 else "S"
    print_header(f"NPB class {size}: Mop/s", "benchmark", "device", "CPU path", "lead")
    for name in NAMES:
        ours, cpu = (
            host.lanewise_once(device, "npb", name, "--class", size)["mops"]
            for device in (host.device, "cpu")
        )
        print_row(name.upper(), f"{ours:,.0f}", f"{cpu:,.0f}", f"{ours / cpu:.2f}x")
