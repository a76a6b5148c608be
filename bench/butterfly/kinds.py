"""The layers under study."""

from collections.abc import Callable
from functools import partial

import torch

import lanewise.torch as lt

KINDS: dict[str, Callable[..., torch.nn.Module]] = {
    "dense": torch.nn.Linear,
    "butterfly": lt.ButterflyLinear,
    "rotation": partial(lt.ButterflyLinear, angles=True),
    "monarch": lt.MonarchLinear,
    "pixelfly": lt.PixelflyLinear,
    "lowrank": lt.LowRankLinear,
}


def count_weights(module: torch.nn.Module) -> int:
    return sum(parameter.numel() for parameter in module.parameters())


def training_step(layer: torch.nn.Module, rows: torch.Tensor, pull: torch.Tensor) -> object:
    """Forward, and backward to the rows and the weights."""
    rows = rows.detach().requires_grad_()
    with torch.enable_grad():
        return torch.autograd.grad(layer(rows), [rows, *layer.parameters()], pull)
