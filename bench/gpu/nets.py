"""Wide interaction nets on a device and on the CPU. `./dev bench nets` has Inpla beside the CPU."""

from torch import Tensor

from bench.gpu import baselines
from bench.gpu.host import Host
from bench.nets import PROGRAMS
from bench.tables import WORK, print_header, print_row

# Each program's size as it is written, and one that keeps a GPU busy.
SIZES = {"fibonacci": ("fibo({})", 37, 43), "tree_sum": ("build(t, 0)~{}", 22, 26)}


def run(host: Host, _fashion: Tensor, _limits: baselines.Limits) -> None:
    print_header("nets: seconds to reduce", "program", "size", "device", "CPU path", "lead", "same output")
    for program in PROGRAMS:
        if program.stem not in SIZES:
            continue
        call, written, large = SIZES[program.stem]
        size, path = large - (host.shrink - 1).bit_length(), WORK / program.name
        path.write_text(program.read_text().replace(call.format(written), call.format(size)))
        ours, cpu = host.lanewise("net", "run", path), host.lanewise_once("cpu", "net", "run", path)
        seconds = [report["stages"]["reduce"] for report in (ours, cpu)]
        times = [f"{own:.3f}" for own in seconds]
        print_row(
            program.stem, size, *times, f"{seconds[1] / seconds[0]:.2f}x", ours["output"] == cpu["output"]
        )
