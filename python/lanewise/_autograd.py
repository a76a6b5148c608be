"""A layer's passes on PyTorch's tensors, in place on the CPU or a CUDA device."""

import ctypes
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.autograd.function import once_differentiable

from lanewise import _core, _layers

# PyTorch's idle threads spin, so the passes borrow them instead of competing with them.
_TEAM = ctypes.cast(getattr(ctypes.CDLL(torch._C.__file__), "GOMP_parallel", None), ctypes.c_void_p).value or 0


def _on_device(device: torch.device, work: Callable[[_core.Runner], None]) -> None:
    if device.type == "cpu":
        return work(_layers.runner("cpu", team=_TEAM))
    # The kernels go to the default stream.
    current, default = torch.cuda.current_stream(device), torch.cuda.default_stream(device)
    if current != default:
        default.wait_stream(current)
    work(_layers.runner(f"cuda:{device.index}", resident=True))
    if current != default:
        current.wait_stream(default)


def _addresses(shape: _layers.Shape, factors: Sequence[torch.Tensor | None], rows: torch.Tensor | None) -> list[int]:
    addresses = [0, 0, 0, 0, 0 if rows is None else rows.data_ptr()]
    for factor, tensor in zip(_layers.layout(shape)[1], factors, strict=True):
        addresses[factor.place] = 0 if tensor is None else tensor.data_ptr()
    return addresses


def _forward(shape: _layers.Shape, rows: torch.Tensor, *factors: torch.Tensor) -> torch.Tensor:
    outputs = rows.new_empty((*rows.shape[:-1], shape.outputs))
    if count := rows.numel() // shape.inputs:
        given = _layers.layout(shape)[0], count, rows.dtype == torch.float64, _addresses(shape, factors, rows)
        _on_device(rows.device, lambda runner: runner.forward(*given, outputs.data_ptr(), torch.get_num_threads()))
    return outputs


class _Layer(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, shape: _layers.Shape, *tensors: torch.Tensor) -> torch.Tensor:
        context.shape = shape
        context.save_for_backward(*tensors)
        return _forward(shape, *tensors)

    @staticmethod
    @once_differentiable  # type: ignore[untyped-decorator]
    def backward(context: Any, pull: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        # A hook on saved tensors may have given them another layout.
        shape, tensors = context.shape, [tensor.contiguous() for tensor in context.saved_tensors]
        rows, pull = tensors[0], pull.resolve_neg().contiguous()
        count = rows.numel() // shape.inputs
        make = torch.empty_like if count else torch.zeros_like
        wanted = context.needs_input_grad[1:]
        gradients = [make(tensor) if needed else None for tensor, needed in zip(tensors, wanted, strict=True)]
        if count:
            given = _layers.layout(shape)[0], count, rows.dtype == torch.float64, _addresses(shape, tensors[1:], rows)
            results = pull.data_ptr(), _addresses(shape, gradients[1:], gradients[0])
            _on_device(rows.device, lambda runner: runner.backward(*given, *results, torch.get_num_threads()))
        return None, *gradients


def apply(shape: _layers.Shape, rows: torch.Tensor, factors: list[torch.Tensor]) -> torch.Tensor:
    dtype, device = factors[0].dtype, rows.device
    if rows.shape[-1:] != (shape.inputs,):
        raise RuntimeError(
            f"this is a {_layers.describe(shape)}, so the last axis must be {shape.inputs} long; "
            f"the input has the shape {tuple(rows.shape)}"
        )
    for factor, tensor in zip(_layers.layout(shape)[1], factors, strict=True):
        if tensor.shape != factor.axes or tensor.dtype != dtype or tensor.device != device:
            raise RuntimeError(
                f"'{factor.name}' must be {factor.axes} of {dtype} on the input's device, {device}, but is "
                f"{tuple(tensor.shape)} of {tensor.dtype} on {tensor.device}; move the layer with .to()"
            )
    if device.type == "meta":
        return rows.new_empty((*rows.shape[:-1], shape.outputs))
    if device.type not in ("cpu", "cuda") or not dtype.is_floating_point:
        raise RuntimeError(f"a layer computes with real numbers on the CPU or CUDA, not with {dtype} on {device}")
    if rows.dtype != dtype and not (rows.is_floating_point() and torch.is_autocast_enabled(device.type)):
        raise RuntimeError(f"the input is {rows.dtype}, and the layer {dtype}; convert one of them with .to()")
    if dtype.itemsize < 4 or rows.dtype != dtype:
        wide = torch.promote_types(dtype, torch.float32)
        return apply(shape, rows.to(wide), [tensor.to(wide) for tensor in factors]).to(rows.dtype)
    tensors = [rows.resolve_neg().contiguous(), *(tensor.contiguous() for tensor in factors)]
    if torch.is_grad_enabled() and any(tensor.requires_grad for tensor in tensors):
        return _Layer.apply(shape, *tensors)
    return _forward(shape, *tensors)
