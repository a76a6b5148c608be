"""Structured stand-ins for `torch.nn.Linear`. They need the extra: pip install 'lanewise[torch]'."""

import math
import os
import warnings
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from lanewise import _layers, _options

try:
    import torch
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "lanewise.torch needs PyTorch: pip install 'lanewise[torch]'", name="torch"
    ) from error

from lanewise._structured import StructuredLinear

if TYPE_CHECKING:
    from lanewise._butterfly import Butterfly

__all__ = ["ButterflyLinear", "LowRankLinear", "MonarchLinear", "PixelflyLinear", "load", "replace_linear"]


def _spread(factor: torch.Tensor, terms: float) -> None:
    factor.uniform_(-1, 1).mul_(math.sqrt(3 / terms))


class ButterflyLinear(StructuredLinear):
    """log2(N) levels of 2 x 2 blocks: 2 N log2(N) weights, or with `angles` a quarter as many."""

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        device: Any = None,
        dtype: Any = None,
        *,
        angles: bool = False,
    ) -> None:
        kind = "rotation" if angles else "butterfly"
        super().__init__(
            _layers.completed(kind, in_features, out_features, None, None, False, bias), device, dtype
        )

    def _reset_factors(self) -> None:
        if self._shape.kind == "rotation":
            self.angles.uniform_(-math.pi, math.pi)
            return
        stacks, levels, _, width = self.levels.shape
        for level in range(levels):
            own, other = self.levels[:, level].unflatten(-1, (-1, 2, 1 << level)).unbind(1)
            angles = own.new_empty(stacks, width >> (level + 1), 1 << level).uniform_(-math.pi, math.pi)
            own.copy_(angles.cos().unsqueeze(2))
            other.copy_(torch.stack([-angles.sin(), angles.sin()], 2))


class MonarchLinear(StructuredLinear):
    """Two block-diagonal factors with a transposition between them: about 2 N sqrt(N) weights."""

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        device: Any = None,
        dtype: Any = None,
        *,
        block: int | None = None,
    ) -> None:
        super().__init__(
            _layers.completed("monarch", in_features, out_features, block, None, False, bias), device, dtype
        )

    def _reset_factors(self) -> None:
        _spread(self.first, self._shape.block)
        _spread(self.second, self.in_features / self._shape.block)


class PixelflyLinear(StructuredLinear):
    """A flat block butterfly plus a low-rank term."""

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        device: Any = None,
        dtype: Any = None,
        *,
        block: int | None = None,
        rank: int | None = None,
    ) -> None:
        super().__init__(
            _layers.completed("pixelfly", in_features, out_features, block, rank, False, bias), device, dtype
        )

    def _reset_factors(self) -> None:
        _spread(self.blocks, 2 * self.in_features * self.blocks.shape[1] / self.blocks.shape[0])
        _spread(self.down, self.in_features)
        _spread(self.up, 2 * self._shape.rank)


class LowRankLinear(StructuredLinear):
    """Two thin factors."""

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        device: Any = None,
        dtype: Any = None,
        *,
        rank: int | None = None,
    ) -> None:
        super().__init__(
            _layers.completed("lowrank", in_features, out_features, None, rank, False, bias), device, dtype
        )

    def _reset_factors(self) -> None:
        _spread(self.down, self.in_features)
        _spread(self.up, self._shape.rank)


_CLASSES: dict[str, type[StructuredLinear]] = {
    "butterfly": ButterflyLinear,
    "rotation": ButterflyLinear,
    "monarch": MonarchLinear,
    "pixelfly": PixelflyLinear,
    "lowrank": LowRankLinear,
}


def _make(shape: _layers.Shape, device: Any, dtype: Any) -> StructuredLinear:
    kind = _CLASSES[_options.choice("kind", shape.kind, *_CLASSES)]
    layer = kind.__new__(kind)
    StructuredLinear.__init__(layer, shape, device, dtype)
    return layer


def _take_over(layer: StructuredLinear, source: "Butterfly") -> None:
    layer._shape = layer._shape._replace(descending=source._layer.descending)
    with torch.no_grad():
        for name, values in source.factors.items():
            getattr(layer, name).copy_(torch.from_numpy(values))


def load(path: str | os.PathLike[str]) -> torch.nn.Module:
    """The layer in a file from `save` or from `lanewise butterfly fit`."""
    from lanewise._butterfly import Butterfly

    stored = Butterfly.load(path)
    layer = _make(stored._layer, None, torch.float64 if stored.dtype.itemsize == 8 else torch.float32)
    _take_over(layer, stored)
    return layer


def _fit(layer: StructuredLinear, linear: torch.nn.Linear, name: str) -> None:
    from lanewise._butterfly import Butterfly

    shape, matrix = layer._shape, linear.weight.detach().cpu().double().numpy()
    fitted = Butterfly.fit(matrix, shape.kind, block=shape.block or None, rank=shape.rank or None)
    for note in fitted.notes or []:
        warnings.warn(f"{name}: {note}", stacklevel=4)
    first = getattr(layer, "first", getattr(layer, "down", None))
    at_random = None if first is None else first.detach().clone()
    _take_over(layer, fitted)
    if first is not None:
        # A hidden value with zeros on both sides would never learn.
        unused = (layer.second == 0).all(0)[:, None] if shape.kind == "monarch" else (layer.up == 0).all(1)
        first.data = torch.where(unused, at_random, first.data)
    layer.bias = linear.bias


def _stand_in(
    old: torch.nn.Linear, name: str, kind: str, fit: bool, block: int | None, rank: int | None
) -> StructuredLinear:
    try:
        shape = _layers.completed(
            kind, old.in_features, old.out_features, block, rank, False, old.bias is not None
        )
        layer = _make(shape, old.weight.device, old.weight.dtype)
        layer.train(old.training).requires_grad_(old.weight.requires_grad)
        if old.bias is not None:
            layer.bias.requires_grad_(old.bias.requires_grad)
        if fit:
            _fit(layer, old, name)
    except ValueError as error:
        raise ValueError(f"layer '{name}': {error}") from error
    return layer


def replace_linear(
    model: torch.nn.Module,
    kind: str = "butterfly",
    *,
    fit: bool = False,
    min_features: int = 128,
    skip: Collection[str] = (),
    block: int | None = None,
    rank: int | None = None,
) -> list[str]:
    """Swaps the model's `nn.Linear` layers in place, and returns their names. Make the optimiser afterwards.

    The new layers start at random, or with `fit` from the old weights; a poor fit warns. Layers stay that are
    narrower than `min_features` on either side, that are or lie within a name in `skip`, that are of a
    subclass, that have hooks (as pruned ones do), or whose weight another module shares.
    """
    _options.choice("kind", kind, *_CLASSES)
    modules = dict(model.named_modules(remove_duplicate=False))
    skip = [skip] if isinstance(skip, str) else skip
    if unknown := [name for name in skip if name not in modules]:
        _options.refuse("skip", unknown[0], "the model has no such module")
    if type(model) is torch.nn.Linear:
        raise ValueError(
            "the model is itself the layer, so it cannot be swapped in place; wrap it in nn.Sequential"
        )
    owners = [id(parameter) for module in model.modules() for parameter in module.parameters(recurse=False)]
    kept = {module for name in skip for module in modules[name].modules()}
    made: dict[torch.nn.Module, StructuredLinear] = {}
    for name, old in model.named_modules():
        if type(old) is not torch.nn.Linear or old in kept or owners.count(id(old.weight)) != 1:
            continue
        has_hooks = old._forward_hooks or old._forward_pre_hooks or old._backward_hooks
        if min(old.in_features, old.out_features) >= min_features and not has_hooks:
            made[old] = _stand_in(old, name, kind, fit, block, rank)
    # Only now, so that an error above leaves the model as it was.
    names = [name for name, old in modules.items() if old in made]
    for name in names:
        parent, _, attribute = name.rpartition(".")
        setattr(modules[parent], attribute, made[modules[name]])
    # In evaluation, these two would otherwise go round the layers, to their dense weights.
    for module in model.modules():
        if any(isinstance(part, StructuredLinear) for part in module.modules()):
            if isinstance(module, torch.nn.TransformerEncoderLayer):
                module.activation_relu_or_gelu = 0
            if isinstance(module, torch.nn.TransformerEncoder):
                module.use_nested_tensor = False
    if not names:
        warnings.warn(
            f"the model has no nn.Linear of {min_features} features or more to replace", stacklevel=2
        )
    return names
