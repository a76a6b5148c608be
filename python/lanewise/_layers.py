"""What NumPy's and PyTorch's layers share: their shapes, and the way to the kernels.

A `_core.Runner` takes bare addresses, five at a time: each factor's at its `place`, and the rows' last. So
its caller must hold every array against its axes, type and device, make it contiguous, and keep it alive.
"""

import functools
import os
from typing import Any, NamedTuple

from lanewise import _core, _options

KINDS = ("butterfly", "rotation", "monarch", "pixelfly", "lowrank", "dense")
BIAS, ROWS = 3, 4


class Factor(NamedTuple):
    name: str
    axes: tuple[int, ...]
    place: int


class Shape(NamedTuple):
    kind: str
    inputs: int
    outputs: int
    block: int
    rank: int
    descending: bool
    bias: bool


def size_or_default(name: str, value: Any) -> int:
    return 0 if value is None else _options.whole(name, value, 1)


def completed(
    kind: Any, inputs: Any, outputs: Any, block: Any, rank: Any, descending: Any, bias: Any
) -> Shape:
    shape = _core.LayerShape(
        _options.choice("kind", kind, *KINDS),
        _options.whole("inputs", inputs, 1),
        _options.whole("outputs", outputs, 1),
        size_or_default("block", block),
        size_or_default("rank", rank),
        bool(descending),
        bool(bias),
    )
    return Shape(*shape.fields())


class Layout:
    def __init__(self, shape: Shape) -> None:
        self.shape, self.native = shape, _core.LayerShape(*shape)
        self.factors = [Factor(*factor) for factor in self.native.factors()]
        self.places = [ROWS, *(factor.place for factor in self.factors)]


layout = functools.cache(Layout)


def describe(shape: Shape) -> str:
    return layout(shape).native.describe()


_runners: dict[tuple[int, str, bool, int], _core.Runner] = {}


def runner(device: str, resident: bool = False, team: int = 0) -> _core.Runner:
    # A forked child must neither use its parent's open devices nor close them.
    key = os.getpid(), device, resident, team
    if key not in _runners:
        _runners[key] = _core.Runner(device, resident, team)
    return _runners[key]
