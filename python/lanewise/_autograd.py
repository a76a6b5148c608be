"""A layer's passes on PyTorch's tensors, in place on the CPU or a CUDA device.

The tensors always come in one order: the rows, the factors, and the bias if there is one.
"""

import ctypes
from collections.abc import Sequence
from typing import Any

import torch
from torch.autograd import forward_ad

from lanewise import _layers

# PyTorch's idle threads spin, so the passes borrow them instead of competing with them.
_TEAM = ctypes.cast(getattr(ctypes.CDLL(torch._C.__file__), "GOMP_parallel", 0), ctypes.c_void_p).value or 0


def _run(name: str, rows: torch.Tensor, *arguments: Any) -> None:
    if rows.is_cpu:
        getattr(_layers.runner("cpu", False, _TEAM), name)(*arguments, torch.get_num_threads())
        return
    # The kernels go to the default stream.
    current, default = torch.cuda.current_stream(rows.device), torch.cuda.default_stream(rows.device)
    if current != default:
        default.wait_stream(current)
    getattr(_layers.runner(f"cuda:{rows.device.index}", resident=True), name)(*arguments, 1)
    if current != default:
        current.wait_stream(default)


def _addresses(layout: _layers.Layout, tensors: Sequence[torch.Tensor | None]) -> list[int]:
    addresses = [0] * 5
    for index, place in enumerate(layout.places):
        if (tensor := tensors[index]) is not None:
            addresses[place] = tensor.data_ptr()
    return addresses


def forward(layout: _layers.Layout, tensors: Sequence[torch.Tensor]) -> torch.Tensor:
    """Of tensors from `checked`."""
    rows, shape = tensors[0], layout.shape
    outputs = rows.new_empty((*rows.shape[:-1], shape.outputs))
    if count := rows.numel() // shape.inputs:
        given = _addresses(layout, tensors)
        _run("forward", rows, layout.native, count, rows.itemsize == 8, given, outputs.data_ptr())
    return outputs


def backward(
    layout: _layers.Layout, tensors: Sequence[torch.Tensor], pull: torch.Tensor, wanted: Sequence[bool]
) -> list[torch.Tensor | None]:
    # A hook on saved tensors may have given them another layout.
    tensors = [tensor.contiguous() for tensor in tensors]
    rows, pull = tensors[0], pull.resolve_neg().contiguous()
    count = rows.numel() // layout.shape.inputs
    make = torch.empty_like if count else torch.zeros_like
    gradients = [make(tensor) if needed else None for tensor, needed in zip(tensors, wanted, strict=True)]
    if count:
        given, results = _addresses(layout, tensors), _addresses(layout, gradients)
        _run("backward", rows, layout.native, count, rows.itemsize == 8, given, pull.data_ptr(), results)
    return gradients


def checked(layout: _layers.Layout, tensors: Sequence[torch.Tensor]) -> list[torch.Tensor]:
    """The tensors as the kernels take them: of one type and device, and contiguous."""
    rows = tensors[0]
    if rows.layout is not torch.strided:
        raise RuntimeError(f"a layer takes dense tensors, not {rows.layout}; use .to_dense() or .values()")
    if rows.ndim == 0 or rows.shape[-1] != layout.shape.inputs:
        raise RuntimeError(
            f"this is a {layout.native.describe()}, so the last axis must be {layout.shape.inputs} long; "
            f"the input has the shape {tuple(rows.shape)}"
        )
    dtype, device, ready = rows.dtype, rows.device, [rows.resolve_neg().contiguous()]
    for index, factor in enumerate(layout.factors, 1):
        tensor = tensors[index]
        if tensor.shape != factor.axes or tensor.dtype is not dtype or tensor.device != device:
            raise RuntimeError(
                f"the input is {dtype} on {device}, so '{factor.name}' must be {factor.axes} of that, but is "
                f"{tuple(tensor.shape)} of {tensor.dtype} on {tensor.device}; convert one of them with .to()"
            )
        ready.append(tensor.contiguous())
    if dtype not in (torch.float32, torch.float64) or not (rows.is_cpu or rows.is_cuda):
        raise RuntimeError(f"a layer takes real numbers on the CPU or CUDA, not {dtype} on {device}")
    return ready


class _Layer(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, layout: _layers.Layout, *tensors: torch.Tensor) -> torch.Tensor:
        context.layout = layout
        context.save_for_backward(*tensors)
        return forward(layout, tensors)

    @staticmethod
    def backward(context: Any, pull: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        layout, tensors, wanted = context.layout, context.saved_tensors, context.needs_input_grad[1:]
        if not torch.is_grad_enabled():
            return None, *backward(layout, tensors, pull, wanted)
        by_rows = transposed(layout.shape, pull, tensors[1:]) if wanted[0] else None
        return None, by_rows, *_WeightGradients.apply(layout, wanted[1:], pull, *tensors)


class _Transposed(torch.autograd.Function):
    """The input's gradient, which is linear in `pull`, so it has derivatives of any order."""

    @staticmethod
    def forward(context: Any, layout: _layers.Layout, pull: torch.Tensor, *factors: torch.Tensor) -> Any:
        context.layout = layout
        context.save_for_backward(pull, *factors)
        unread = pull.new_empty((*pull.shape[:-1], layout.shape.inputs))
        return backward(layout, checked(layout, [unread, *factors]), pull, [True] + [False] * len(factors))[0]

    @staticmethod
    def backward(context: Any, rows: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        layout, (pull, *factors), wanted = context.layout, context.saved_tensors, context.needs_input_grad[1:]
        by_pull = apply(layout.shape, [rows, *factors]) if wanted[0] else None
        return None, by_pull, *_WeightGradients.apply(layout, wanted[1:], pull, rows.resolve_neg(), *factors)


class _WeightGradients(torch.autograd.Function):
    """It stays in the graph so that a further derivative is an error, and not silently zero."""

    @staticmethod
    def forward(
        _context: Any,
        layout: _layers.Layout,
        wanted: Sequence[bool],
        pull: torch.Tensor,
        *tensors: torch.Tensor,
    ) -> tuple[torch.Tensor | None, ...]:
        return tuple(backward(layout, tensors, pull, [False, *wanted])[1:])

    @staticmethod
    def backward(*_: Any) -> None:
        raise RuntimeError(
            "a lanewise layer has no derivative of its weights' gradients; use nn.Linear there"
        )


def transposed(shape: _layers.Shape, pull: torch.Tensor, factors: Sequence[torch.Tensor]) -> torch.Tensor:
    layout = _layers.layout(shape._replace(bias=False))
    return _Transposed.apply(layout, pull, *factors[: len(layout.factors)])


def apply(shape: _layers.Shape, tensors: list[torch.Tensor]) -> torch.Tensor:
    layout = _layers.layout(shape)
    tensors = checked(layout, tensors)
    # Going round autograd would drop a dual tensor's tangent without a word.
    if torch.is_grad_enabled() or forward_ad._current_level >= 0:
        return _Layer.apply(layout, *tensors)
    return forward(layout, tensors)
