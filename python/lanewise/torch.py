"""Structured stand-ins for `torch.nn.Linear`. They need the extra: pip install 'lanewise[torch]'."""

import math
import os
import warnings
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from lanewise import _layers, _options
from lanewise._pickles import stamp, unstamp

try:
    import torch
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "lanewise.torch needs PyTorch: pip install 'lanewise[torch]'", name="torch"
    ) from error

from lanewise import _autograd, _operators

if TYPE_CHECKING:
    from lanewise._butterfly import Butterfly

__all__ = ["ButterflyLinear", "LowRankLinear", "MonarchLinear", "PixelflyLinear", "load", "replace_linear"]

# The compiler cannot ask the extension for these.
_FACTORS = {
    "butterfly": ["levels"],
    "rotation": ["angles"],
    "monarch": ["first", "second"],
    "pixelfly": ["blocks", "down", "up"],
    "lowrank": ["down", "up"],
}


def _compute(shape: _layers.Shape, tensors: list[torch.Tensor]) -> torch.Tensor:
    rows = tensors[0]
    if (
        torch.compiler.is_compiling()
        or type(rows) is not torch.Tensor
        or rows.is_meta
        or torch.jit.is_tracing()
    ):
        return _operators.layer(tensors, *shape)
    return _autograd.apply(shape, tensors)


class _StructuredLinear(torch.nn.Module):
    # PyTorch stores it with a state_dict.
    _version = 1

    def __init__(self, shape: _layers.Shape, device: Any, dtype: Any) -> None:
        super().__init__()
        self._shape = shape
        self.in_features, self.out_features = shape.inputs, shape.outputs
        for factor in _layers.layout(shape).factors:
            setattr(
                self, factor.name, torch.nn.Parameter(torch.empty(factor.axes, device=device, dtype=dtype))
            )
        if not shape.bias:
            self.register_parameter("bias", None)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """The matrix then keeps the size of the values that pass through it."""
        with torch.no_grad():
            self._reset_factors()
            if self.bias is not None:
                self.bias.uniform_(-1, 1).div_(math.sqrt(self.in_features))

    def _reset_factors(self) -> None:
        raise NotImplementedError

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        return self._multiply(input, self.bias)

    @property
    def weight(self) -> torch.Tensor:
        """The dense matrix, made anew at each use."""
        like = getattr(self, _FACTORS[self._shape.kind][0])
        return self._multiply(torch.eye(self.in_features, dtype=like.dtype, device=like.device), None).T

    def save(self, path: str | os.PathLike[str]) -> None:
        """For `load`, `lanewise.Butterfly.load` and `lanewise butterfly apply`."""
        from lanewise._butterfly import Butterfly

        shape = self._shape._replace(bias=self.bias is not None)
        weights = torch.cat(
            [getattr(self, f.name).detach().flatten() for f in _layers.layout(shape).factors]
        ).cpu()
        Butterfly._from_weights(
            shape, weights.to(torch.promote_types(weights.dtype, torch.float32)).numpy()
        ).save(path)

    def _multiply(self, rows: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
        shape = (
            self._shape
            if (bias is not None) == self._shape.bias
            else self._shape._replace(bias=bias is not None)
        )
        tensors = [rows, *[getattr(self, name) for name in _FACTORS[shape.kind]]]
        if bias is not None:
            tensors.append(bias)
        stored = tensors[1].dtype
        if rows.dtype is stored and stored.itemsize >= 4:
            return _compute(shape, tensors)
        if rows.is_floating_point() and (rows.dtype is stored or torch.is_autocast_enabled(rows.device.type)):
            wide = torch.promote_types(stored, torch.float32)
            return _compute(shape, [tensor.to(wide) for tensor in tensors]).to(rows.dtype)
        return _compute(shape, tensors)

    def extra_repr(self) -> str:
        return f"{_layers.describe(self._shape)}, bias={self.bias is not None}"

    def _load_from_state_dict(self, state: Any, prefix: str, metadata: Any, *others: Any) -> None:
        errors = others[-1]
        if metadata.get("version", 1) > self._version:
            errors.append(f"'{prefix}' has format {metadata['version']}, which needs a newer lanewise")
            return
        for factor in _layers.layout(self._shape).factors:
            values = state.get(prefix + factor.name)
            if torch.is_tensor(values) and not values.is_meta and not values.isfinite().all():
                errors.append(f"'{prefix}{factor.name}' has weights that are NaN or infinite")
                return
        super()._load_from_state_dict(state, prefix, metadata, *others)

    def __getstate__(self) -> dict[str, Any]:
        return stamp({**super().__getstate__(), "_shape": tuple(self._shape)}, 1)

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = unstamp(state, 1, self)
        super().__setstate__({**state, "_shape": _layers.Shape(*state["_shape"])})


def _spread(factor: torch.Tensor, terms: float) -> None:
    factor.uniform_(-1, 1).mul_(math.sqrt(3 / terms))


class ButterflyLinear(_StructuredLinear):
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

    # A fit may choose the other order of the levels, so the state_dict carries it.
    def get_extra_state(self) -> torch.Tensor:
        return torch.tensor([int(self._shape.descending)], device="cpu")

    def set_extra_state(self, state: torch.Tensor) -> None:
        self._shape = self._shape._replace(descending=bool(state))


class MonarchLinear(_StructuredLinear):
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


class PixelflyLinear(_StructuredLinear):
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


class LowRankLinear(_StructuredLinear):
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


_CLASSES: dict[str, type[_StructuredLinear]] = {
    "butterfly": ButterflyLinear,
    "rotation": ButterflyLinear,
    "monarch": MonarchLinear,
    "pixelfly": PixelflyLinear,
    "lowrank": LowRankLinear,
}


def _make(shape: _layers.Shape, device: Any, dtype: Any) -> _StructuredLinear:
    kind = _CLASSES[_options.choice("kind", shape.kind, *_CLASSES)]
    layer = kind.__new__(kind)
    _StructuredLinear.__init__(layer, shape, device, dtype)
    return layer


def _take_over(layer: _StructuredLinear, source: "Butterfly") -> None:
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


def _fit(layer: _StructuredLinear, linear: torch.nn.Linear, name: str) -> None:
    from lanewise._butterfly import Butterfly

    shape, matrix = layer._shape, linear.weight.detach().cpu().double().numpy()
    fitted = Butterfly.fit(matrix, shape.kind, block=shape.block or None, rank=shape.rank or None)
    for note in fitted.notes or []:
        warnings.warn(f"{name}: {note}", stacklevel=3)
    _take_over(layer, fitted)
    layer.bias = linear.bias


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
    subclass, or whose weight another module shares.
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
    made: dict[torch.nn.Module, _StructuredLinear] = {}
    for name, old in model.named_modules():
        if type(old) is not torch.nn.Linear or old in kept or owners.count(id(old.weight)) != 1:
            continue
        if min(old.in_features, old.out_features) >= min_features:
            shape = _layers.completed(
                kind, old.in_features, old.out_features, block, rank, False, old.bias is not None
            )
            made[old] = _make(shape, old.weight.device, old.weight.dtype)
            made[old].train(old.training).requires_grad_(old.weight.requires_grad)
            if fit:
                _fit(made[old], old, name)
    # Only now, so that an error above leaves the model as it was.
    names = [name for name, old in modules.items() if old in made]
    for name in names:
        parent, _, attribute = name.rpartition(".")
        setattr(modules[parent], attribute, made[modules[name]])
    # In evaluation, these two would otherwise go round the layers, to their dense weights.
    for module in model.modules():
        if any(isinstance(part, _StructuredLinear) for part in module.modules()):
            if isinstance(module, torch.nn.TransformerEncoderLayer):
                module.activation_relu_or_gelu = 0
            if isinstance(module, torch.nn.TransformerEncoder):
                module.use_nested_tensor = False
    if not names:
        warnings.warn(
            f"the model has no nn.Linear of {min_features} features or more to replace", stacklevel=2
        )
    return names
