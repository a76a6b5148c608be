"""What a user would write in PyTorch, in float32, and the data and limits that it provides."""

from dataclasses import dataclass

import torch
from torch import Tensor

from bench.gpu.host import Host


@dataclass
class Limits:
    bytes_per_second: float
    flops: float


def measure_limits(host: Host) -> Limits:
    side = 8192 if host.torch_device == "cuda" else 1024
    square = torch.rand(side, side, device=host.torch_device)
    values = torch.rand(2**28, device=host.torch_device)
    copy = host.seconds(torch.empty_like(values).copy_, values)
    return Limits(2 * 4 * len(values) / copy, 2 * side**3 / host.seconds(torch.mm, square, square))


def lloyd(points: Tensor, centers: Tensor, iterations: int) -> Tensor:
    ones = torch.ones_like(points[:, :1])
    for _ in range(iterations):
        labels = torch.addmm(centers.square().sum(1), points, centers.T, alpha=-2).argmin(1)
        sizes = torch.zeros_like(centers[:, :1]).index_add_(0, labels, ones)
        centers = torch.zeros_like(centers).index_add_(0, labels, points) / sizes.clamp(min=1)
    return centers


def neighbors(points: Tensor, rows: Tensor, k: int) -> Tensor:
    """The k nearest other points to each of the rows, by brute force."""
    squares, found = points.square().sum(1), []
    for part in rows.split(2**28 // len(points)):
        scores = torch.addmm(squares, points[part], points.T, alpha=-2)
        found.append(scores.scatter_(1, part[:, None], torch.inf).topk(k, largest=False).indices)
    return torch.cat(found)


def attraction(positions: Tensor, columns: Tensor, values: Tensor) -> Tensor:
    offsets = positions[:, None] - positions[columns]
    return (offsets * (values / (1 + offsets.square().sum(2)))[..., None]).sum(1)


def components(pixels: Tensor) -> Tensor:
    centered = pixels.float() - pixels.float().mean(0)
    return centered @ torch.linalg.eigh((centered.T @ centered).double()).eigenvectors[:, -50:].float()


def blends(pixels: Tensor, rows: int) -> Tensor:
    """Any number of rows like Fashion-MNIST's components: noisy blends of an image and a neighbour."""
    torch.manual_seed(0)
    points = components(pixels)
    near = neighbors(points, torch.arange(len(points), device=points.device), 30)
    first = torch.randint(len(points), (rows,), device=points.device)
    second = near[first, torch.randint_like(first, 30)]
    mixed = torch.lerp(points[first], points[second], torch.rand(rows, 1, device=points.device))
    return mixed + 30 * torch.randn_like(mixed)
