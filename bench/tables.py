"""Where benchmarks keep their files, and how they print tables."""

from pathlib import Path

BUILD = Path(__file__).resolve().parents[1] / "build"
WORK = BUILD / "bench"


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(title: str, *names: str) -> None:
    print(f"\n{title}\n")
    print_row(*names)
    print_row(*["---"] * len(names))
