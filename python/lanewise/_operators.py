"""The passes as PyTorch operators, for what records a model instead of running it. They cost more a call."""

from typing import Any

import torch

from lanewise import _autograd, _layers

_SHAPE = "str kind, int inputs, int outputs, int block, int rank, bool descending, bool bias"


def _forward(tensors: list[torch.Tensor], *shape: Any) -> torch.Tensor:
    layout = _layers.layout(_layers.Shape(*shape))
    return _autograd.forward(layout, _autograd.checked(layout, tensors))


def _backward(tensors: list[torch.Tensor], pull: torch.Tensor, *shape: Any) -> list[torch.Tensor | None]:
    layout = _layers.layout(_layers.Shape(*shape))
    return _autograd.backward(layout, _autograd.checked(layout, tensors), pull, [True] * len(tensors))


def _keep(ctx: Any, inputs: tuple[Any, ...], output: torch.Tensor) -> None:
    ctx.save_for_backward(*inputs[0])
    ctx.shape = inputs[1:]


def _pull_back(context: Any, pull: torch.Tensor) -> tuple[Any, ...]:
    return _gradients(list(context.saved_tensors), pull, *context.shape), *[None] * len(context.shape)


layer = torch.library.custom_op(
    "lanewise::layer", _forward, mutates_args=(), schema=f"(Tensor[] tensors, {_SHAPE}) -> Tensor"
)
layer.register_fake(lambda tensors, *shape: tensors[0].new_empty((*tensors[0].shape[:-1], shape[2])))
layer.register_autograd(_pull_back, setup_context=_keep)
_gradients = torch.library.custom_op(
    "lanewise::gradients",
    _backward,
    mutates_args=(),
    schema=f"(Tensor[] tensors, Tensor pull, {_SHAPE}) -> Tensor[]",
)
_gradients.register_fake(lambda tensors, *_: [tensor.new_empty(tensor.shape) for tensor in tensors])
