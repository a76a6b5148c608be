"""What all of PyTorch's layers share: the call, the dense weight and the stored state."""

import math
import os
from typing import Any

import torch

from lanewise import _autograd, _layers, _operators
from lanewise._pickles import stamp, unstamp

# The compiler cannot ask the extension for these.
_FACTORS = {
    "butterfly": ["levels"],
    "rotation": ["angles"],
    "monarch": ["first", "second"],
    "pixelfly": ["blocks", "down", "up"],
    "lowrank": ["down", "up"],
}


def _is_recorded(tensor: torch.Tensor) -> bool:
    is_plain = type(tensor) in (torch.Tensor, torch.nn.Parameter) and not tensor.is_meta
    return bool(torch.compiler.is_compiling() or not is_plain or torch.jit.is_tracing())


def _compute(shape: _layers.Shape, tensors: list[torch.Tensor]) -> torch.Tensor:
    return _operators.layer(tensors, *shape) if _is_recorded(tensors[0]) else _autograd.apply(shape, tensors)


class StructuredLinear(torch.nn.Module):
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
        shape, bias = self._shape, self.bias
        if (bias is not None) != shape.bias:
            shape = shape._replace(bias=not shape.bias)
        tensors = [input, *[getattr(self, name) for name in _FACTORS[shape.kind]]]
        if bias is not None:
            tensors.append(bias)
        result, device = tensors[1].dtype, "cuda" if input.is_cuda else "cpu"
        if torch.is_autocast_enabled(device) and input.is_floating_point() and result.itemsize <= 4:
            result = torch.get_autocast_dtype(device)
        elif result.itemsize >= 4 or input.dtype is not result:
            return _compute(shape, tensors)
        return _compute(shape, [tensor.float() for tensor in tensors]).to(result)

    @property
    def weight(self) -> torch.Tensor:
        """The dense matrix, made anew at each use."""
        factors = [getattr(self, name) for name in _FACTORS[self._shape.kind]]
        shape, stored = self._shape._replace(bias=False), factors[0]
        factors = [factor.to(torch.promote_types(stored.dtype, torch.float32)) for factor in factors]
        is_wide = shape.outputs < shape.inputs and not _is_recorded(stored)
        units = torch.eye(
            shape.outputs if is_wide else shape.inputs, dtype=factors[0].dtype, device=stored.device
        )
        matrix = (
            _autograd.transposed(shape, units, factors) if is_wide else _compute(shape, [units, *factors]).T
        )
        return matrix.to(stored.dtype)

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

    def extra_repr(self) -> str:
        return f"{_layers.describe(self._shape)}, bias={self.bias is not None}"

    # The padded factors do not tell the sizes, and a fit may choose the other order of the levels.
    def get_extra_state(self) -> torch.Tensor:
        return torch.tensor([self.in_features, self.out_features, self._shape.descending], device="cpu")

    def set_extra_state(self, state: torch.Tensor) -> None:
        self._shape = self._shape._replace(descending=bool(state[2]))

    def _load_from_state_dict(self, state: Any, prefix: str, metadata: Any, *others: Any) -> None:
        errors = others[-1]
        if metadata.get("version", 1) > self._version:
            errors.append(f"'{prefix}' has format {metadata['version']}, which needs a newer lanewise")
            return
        own = self.get_extra_state()
        stored = state.get(prefix + "_extra_state", own)[:2].cpu()
        # Checkpoints are often cast whole to half precision, which rounds the sizes too.
        if not torch.equal(stored, own[:2].to(stored.dtype)):
            errors.append(
                f"size mismatch for '{prefix}': features {stored.tolist()} do not fit {own[:2].tolist()}"
            )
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
