"""Reading CSV beside pandas.read_csv, from the page cache."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from bench import data
from bench.measure import Bench, Run, median
from bench.tables import WORK, print_header, print_row


def orders(rows: int = 1_500_000) -> Any:
    random = np.random.default_rng(0)
    days = pd.date_range("2020-01-01", periods=1500).strftime("%Y-%m-%d")
    return pd.DataFrame(
        {
            "order": [f"A{number:08d}" for number in random.permutation(rows)],
            "day": random.choice(days, rows),
            "region": random.choice(["north", "south", "east", "west"], rows),
            "carrier": random.choice(["Post", "Freight, heavy", "Courier (same day)"], rows),
            "items": random.integers(1, 40, rows),
            "price": random.lognormal(3, 1, rows).round(2),
            "weight": np.where(random.random(rows) < 0.1, np.nan, random.gamma(2, 3, rows).round(3)),
        }
    )


def normal(rows: int) -> Any:
    return pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 10))).add_prefix("v")


FILES: dict[str, Callable[[], Any]] = {
    "Fashion-MNIST pixels": lambda: pd.DataFrame(data.fashion_pixels()).add_prefix("pixel"),
    "6 decimals (generated)": lambda: normal(1_500_000).round(6),
    "17 digits (generated)": lambda: normal(750_000),
    "ids, dates, categories, gaps (generated)": orders,
}


def run(bench: Bench) -> None:
    print_header("CSV", "file", "MB", "lanewise s", "MB/s", "pandas s", "ratio", "lanewise MB", "pandas MB")
    path = WORK / "table.csv"
    for name, make in FILES.items():
        make().to_csv(path, index=False)
        os.sync()
        size = path.stat().st_size / 1e6
        our_runs, their_runs = [], []
        for _ in range(bench.repeats):
            whole = bench.lanewise_once("inspect", path)
            our_runs.append(Run(whole.report["stages"]["read"], whole.megabytes, whole.report))
            their_runs.append(bench.peer("pandas", path))
        ours, theirs = median(our_runs), median(their_runs)
        assert ours.report["rows"] == theirs.report["rows"]
        speeds = [
            f"{ours.seconds:.2f}",
            f"{size / ours.seconds:.0f}",
            f"{theirs.seconds:.2f}",
            f"{theirs.seconds / ours.seconds:.1f}x",
        ]
        print_row(name, f"{size:.0f}", *speeds, f"{ours.megabytes:.0f}", f"{theirs.megabytes:.0f}")
    path.unlink()
