"""Reading CSV from the page cache: beside pandas.read_csv, and at ten times the size."""

import gzip
import os
from collections.abc import Callable
from pathlib import Path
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


def reviews(rows: int) -> Any:
    random = np.random.default_rng(0)
    words = np.array(["good", "late,", 'a "deal"', "très", "broken", "as", "described", "again\n", "would"])
    texts = [" ".join(row) for row in random.choice(words, (rows, 25))]
    return orders(rows)[["order", "day", "region", "items"]].assign(review=texts)


def german_accounts(rows: int) -> str:
    def german(values: Any, unit: str = "") -> list[str]:
        return [f"{value:,.2f}{unit}".translate(str.maketrans(",.", ".,")) for value in values]

    frame = orders(rows)
    frame = frame.assign(
        day=pd.to_datetime(frame["day"]).dt.strftime("%d.%m.%Y"),
        price=german(100 * frame["price"], " €"),
        balance=german(1e5 * normal(rows)["v0"]),
        share=german(frame["items"] / 3, " %"),
    )
    return "Accounts\n\n" + str(frame.to_csv(index=False, sep=";", decimal=",", na_rep="k.A."))


def decimals(rows: int) -> str:
    return str(normal(rows).round(6).to_csv(index=False))


def counts(columns: int) -> str:
    # pandas takes many minutes to write so many columns.
    text = np.full((1000, columns, 2), ord(","), np.uint8)
    text[..., 0] = ord("0") + np.random.default_rng(0).poisson(0.3, (1000, columns)).clip(max=9)
    text[:, -1, 1] = ord("\n")
    return ",".join(f"gene{c}" for c in range(columns)) + "\n" + text.tobytes().decode()


# Each makes the usual file, of about 20 MB, or that times ten.
GROWING_FILES: dict[str, Callable[[int], bytes]] = {
    "decimals": lambda times: decimals(200_000 * times).encode(),
    "decimals, gzipped": lambda times: gzip.compress(decimals(200_000 * times).encode(), 1),
    "long quoted text": lambda times: reviews(100_000 * times).to_csv(index=False).encode(),
    "decimal commas, currency, gap words": lambda times: german_accounts(200_000 * times).encode(),
    "10,000 columns, then 100,000": lambda times: counts(10_000 * times).encode(),
}


def read_once(bench: Bench, path: Path) -> Run:
    whole = bench.lanewise_once("inspect", path)
    return Run(whole.report["stages"]["read"], whole.megabytes, whole.report)


def run_growth(bench: Bench) -> None:
    names = ["MB", "s", "10x: s", "ratio", "peak MB", "10x: peak MB", "ratio"]
    print_header("CSV at ten times the size", "file (generated)", *names)
    paths = {times: WORK / f"table{times}.csv" for times in (1, 10)}
    for name, make in GROWING_FILES.items():
        for times, path in paths.items():
            path.write_bytes(make(times))
        os.sync()
        runs = [[read_once(bench, path) for path in paths.values()] for _ in range(bench.repeats)]
        small, large = (median(list(side)) for side in zip(*runs, strict=True))
        seconds = [f"{small.seconds:.3f}", f"{large.seconds:.3f}", f"{large.seconds / small.seconds:.1f}x"]
        peaks = [f"{small.megabytes:.0f}", f"{large.megabytes:.0f}"]
        memory = [*peaks, f"{large.megabytes / small.megabytes:.1f}x"]
        print_row(name, f"{paths[1].stat().st_size / 1e6:.0f}", *seconds, *memory)
    for path in paths.values():
        path.unlink()


def run(bench: Bench) -> None:
    run_beside_pandas(bench)
    run_growth(bench)


def run_beside_pandas(bench: Bench) -> None:
    print_header("CSV", "file", "MB", "lanewise s", "MB/s", "pandas s", "ratio", "lanewise MB", "pandas MB")
    path = WORK / "table.csv"
    for name, make in FILES.items():
        make().to_csv(path, index=False)
        os.sync()
        size = path.stat().st_size / 1e6
        our_runs, their_runs = [], []
        for _ in range(bench.repeats):
            our_runs.append(read_once(bench, path))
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
