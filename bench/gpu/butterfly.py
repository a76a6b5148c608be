"""Layers on tensors that stay on the device, beside its dense product and plain PyTorch."""

from collections.abc import Callable
from functools import partial

import torch

from bench.butterfly import plain
from bench.butterfly.kinds import KINDS, training_step
from bench.gpu import baselines
from bench.gpu.host import Host
from bench.tables import print_header, print_row

# Calls that are queued at once, so that waiting for the device does not count.
CALLS = 20


def seconds(host: Host, work: Callable[..., object], *arguments: object) -> float:
    def queue() -> None:
        for _ in range(CALLS):
            work(*arguments)

    return host.seconds(queue) / CALLS


@torch.no_grad()  # type: ignore[untyped-decorator]
def compare(host: Host, limits: baselines.Limits, side: int, batch: int) -> None:
    rows, pull = torch.randn(2, batch, side, device=host.torch_device)
    make = {kind: partial(own, side, side, False, host.torch_device) for kind, own in KINDS.items()}
    dense = make["dense"]()
    dense_forward, dense_step = seconds(host, dense, rows), seconds(host, training_step, dense, rows, pull)
    for kind in ("butterfly", "monarch", "pixelfly"):
        layer = make[kind]()
        forms = plain.forms(kind, layer)
        torch.testing.assert_close(layer(rows), forms[0](rows), atol=1e-4, rtol=0)
        ours = seconds(host, layer, rows)
        leads = [
            dense_forward / ours,
            min(seconds(host, form, rows) for form in forms) / ours,
            dense_step / seconds(host, training_step, layer, rows, pull),
        ]
        share = 2 * rows.nbytes / ours / limits.bytes_per_second
        print_row(kind, side, batch, f"{1e6 * ours:.1f}", f"{share:.0%}", *(f"{lead:.1f}x" for lead in leads))


def main() -> None:
    host = Host("cuda", 3, 1)
    limits = baselines.measure_limits(host)
    names = "kind", "N", "batch", "µs", "of a copy", "over dense", "over plain PyTorch", "with backward"
    print_header(f"Layers on {host.torch_device}: forward in float32", *names)
    for side in (1024, 4096):
        for batch in (1, 256, 16384) if host.torch_device == "cuda" else (1, 16):
            compare(host, limits, side, batch)


main()
