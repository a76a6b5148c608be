"""The forward pass beside the same factorisation in other tools, and beside the machine's limit."""

from functools import partial

import lazylinop.butterfly
import numpy as np
import torch

from bench.butterfly import plain
from bench.butterfly.kinds import KINDS, count_weights
from bench.butterfly.race import Call, microseconds, race
from bench.limits import Limits
from bench.tables import print_header, print_row

CASES = [(128, 256), (1024, 256), (4096, 256), (1024, 1), (1024, 16384)]


def lazylinop_calls(layer: torch.nn.Module, rows: torch.Tensor) -> dict[str, Call]:
    """It gets the columns that it wants ready made."""
    blocks, columns = [block.numpy() for block in plain.blocks_of(layer)][::-1], rows.T.contiguous().numpy()
    calls: dict[str, Call] = {}
    for backend in ("xp", "scipy"):
        operator = lazylinop.butterfly.ksm(blocks, ksm_args={"backend": backend, "params": None})
        calls[f"lazylinop {backend}"] = partial(lambda operator: (operator @ columns).T, operator)
    return calls


@torch.no_grad()  # type: ignore[untyped-decorator]
def compare(kind: str, side: int, batch: int, limits: Limits) -> None:
    layer, rows = KINDS[kind](side, side, bias=False), torch.randn(batch, side)
    others = lazylinop_calls(layer, rows) if kind == "butterfly" else {}
    calls: dict[str, Call] = {
        f"plain {i}": partial(form, rows) for i, form in enumerate(plain.forms(kind, layer))
    }
    calls |= others | {"lanewise": partial(layer, rows)}
    for call in calls.values():
        np.testing.assert_allclose(np.asarray(call()), layer(rows), atol=1e-4)
    seconds = race(calls, others)
    ours = seconds["lanewise"]

    def lead(tool: str) -> str:
        times = [own for name, own in seconds.items() if name.startswith(tool)]
        return f"{min(times) / ours:.1f}x" if times else ""

    share = 2 * batch * count_weights(layer) / ours / 1e9 / limits.gigaflops
    print_row(kind, side, batch, microseconds(ours), lead("plain"), lead("lazylinop"), f"{share:.0%}")


def run(limits: Limits) -> None:
    names = "kind", "N", "batch", "µs", "over plain PyTorch", "over lazylinop", "of the multiply-add limit"
    print_header("Forward, beside each peer's fastest form", *names)
    for kind in ("butterfly", "monarch", "pixelfly"):
        for side, batch in CASES:
            compare(kind, side, batch, limits)
