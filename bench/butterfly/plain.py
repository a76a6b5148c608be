"""The same factorisations as users would write them in PyTorch, for square layers of a power of two."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor


def blocks_of(layer: torch.nn.Module) -> list[Tensor]:
    """Each level as groups x 2 outputs x 2 inputs x gap."""
    blocks = []
    for level, weights in enumerate(layer.levels[0].detach()):
        own, other = weights.unflatten(-1, (-1, 2, 1 << level))
        blocks.append(torch.stack([own[:, 0], other[:, 0], other[:, 1], own[:, 1]], 1).unflatten(1, (2, 2)))
    return blocks


def butterfly_by_rows(blocks: list[Tensor], rows: Tensor) -> Tensor:
    for block in blocks:
        rows = (block * rows.view(len(rows), len(block), 1, 2, -1)).sum(3)
    return rows.flatten(1)


def butterfly_by_columns(blocks: list[Tensor], rows: Tensor) -> Tensor:
    """With the batch innermost, the narrow levels are vectorised too."""
    values = rows.T.contiguous()
    for block in blocks:
        pairs = values.view(len(block), 2, 1, -1, len(rows))
        values = torch.addcmul(block[:, :, 0, :, None] * pairs[:, 0], block[:, :, 1, :, None], pairs[:, 1])
    return values.view(-1, len(rows)).T


def monarch(first: Tensor, second: Tensor, rows: Tensor) -> Tensor:
    hidden = torch.bmm(rows.view(len(rows), len(first), -1).transpose(0, 1), first)
    return torch.bmm(hidden.permute(2, 1, 0).contiguous(), second).permute(1, 2, 0).flatten(1)


def pixelfly(layer: torch.nn.Module, sources: Tensor, rows: Tensor) -> Tensor:
    gathered = rows.T.contiguous().view(len(sources), -1, len(rows))[sources].flatten(1, 2)
    sparse = torch.bmm(layer.blocks.flatten(1, 2).mT, gathered).flatten(0, 1).T
    return torch.addmm(sparse, rows @ layer.down, layer.up)


def forms(kind: str, layer: torch.nn.Module) -> list[Callable[[Tensor], Tensor]]:
    """What depends only on the weights is made here, outside the timing."""
    if kind == "butterfly":
        return [partial(form, blocks_of(layer)) for form in (butterfly_by_rows, butterfly_by_columns)]
    if kind == "monarch":
        return [partial(monarch, layer.first, layer.second.permute(2, 1, 0).contiguous())]
    count, slots = layer.blocks.shape[:2]
    sources = torch.arange(count)[:, None] ^ (1 << torch.arange(slots) >> 1)
    return [partial(pixelfly, layer, sources.to(layer.blocks.device))]
