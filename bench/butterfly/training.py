"""A network with one hidden layer of each kind, trained on Fashion-MNIST."""

import statistics
import time
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from bench.butterfly import plots
from bench.butterfly.kinds import KINDS, count_weights
from bench.limits import Limits
from bench.tables import BUILD, print_header, print_row

HIDDEN, EPOCHS, BATCH = 1024, 10, 256
RATES = [0.0003, 0.001, 0.003, 0.01, 0.03, 0.1]
SEEDS = [1, 2, 3]
Split = tuple[torch.Tensor, torch.Tensor]


@dataclass
class Trained:
    weights: int
    seconds: float
    accuracies: list[float]


def load() -> Split:
    pixels = np.fromfile(BUILD / "data/fashion-mnist.idx", np.uint8, offset=16).reshape(-1, 784)
    names = (BUILD / "data/fashion-mnist-labels.csv").read_text().splitlines()[-len(pixels) :]
    images = torch.from_numpy(pixels).float()
    images = (images - images[:60_000].mean(0)) / images[:60_000].std()
    return images, torch.from_numpy(np.unique(names, return_inverse=True)[1])


def train(kind: str, rate: float, seed: int, data: Split, learnt: int) -> Trained:
    """Learns from the first `learnt` rows, and scores the next 10,000 after each epoch. All is timed."""
    images, labels = data
    torch.manual_seed(seed)
    start, accuracies, scored = time.perf_counter(), [], slice(learnt, learnt + 10_000)
    model = nn.Sequential(KINDS[kind](784, HIDDEN), nn.ReLU(inplace=True), nn.Linear(HIDDEN, 10))
    optimiser = torch.optim.Adam(model.parameters(), rate, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, EPOCHS)
    for _ in range(EPOCHS):
        for batch in torch.randperm(learnt).split(BATCH):
            optimiser.zero_grad()
            nn.functional.cross_entropy(model(images.index_select(0, batch)), labels[batch]).backward()
            optimiser.step()
        schedule.step()
        with torch.no_grad():
            guesses = torch.cat([model(rows).argmax(1) for rows in images[scored].split(BATCH)])
        accuracies.append(100 * (guesses == labels[scored]).float().mean().item())
    return Trained(count_weights(model), time.perf_counter() - start, accuracies)


def best_rate(kind: str, data: Split) -> float:
    """On a sixth of the training rows that is held out, so that the test rows choose nothing."""
    return max(RATES, key=lambda rate: train(kind, rate, 0, data, 50_000).accuracies[-1])


def run(_limits: Limits) -> None:
    data = load()
    rates = {kind: best_rate(kind, data) for kind in KINDS}
    by_seed = [{kind: train(kind, rates[kind], seed, data, 60_000) for kind in KINDS} for seed in SEEDS]
    runs = {kind: [own[kind] for own in by_seed] for kind in KINDS}
    seconds = {kind: statistics.median(run.seconds for run in own) for kind, own in runs.items()}
    curves = {kind: np.mean([run.accuracies for run in own], 0).tolist() for kind, own in runs.items()}
    names = "kind", "weights", "fewer", "rate", "test accuracy, %", "of each seed", "seconds", "lead"
    print_header(f"784 to {HIDDEN} to 10, {EPOCHS} epochs of Adam in batches of {BATCH}", *names)
    for kind, own in runs.items():
        print_row(
            kind,
            f"{own[0].weights:,}",
            f"{1 - own[0].weights / runs['dense'][0].weights:.1%}",
            rates[kind],
            f"{curves[kind][-1]:.2f}",
            ", ".join(f"{run.accuracies[-1]:.1f}" for run in own),
            f"{seconds[kind]:.1f}",
            f"{seconds['dense'] / seconds[kind]:.2f}x",
        )
    panel = plots.Panel("Fashion-MNIST", "epoch", "test accuracy, %", range(1, EPOCHS + 1), curves, False)
    plots.save("training", [panel], 1)
