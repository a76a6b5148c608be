"""Alignment significance beside ssearch36 and parasail, on real proteins."""

import gzip
import random
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from bench.measure import Bench
from bench.tables import WORK, print_header, print_row

PROTEINS = Path("/usr/share/doc/mmseqs2/example-data/DB.fasta.gz")
PEERS = WORK / "align_peers"
SHUFFLES = 1000
# For each length: how many queries and subjects meet.
COUNTS = {150: (100, 10), 400: (40, 5), 1500: (6, 3)}
PARASAIL = [
    f"sw_{layout}_{bits}"
    for layout in ("striped_profile", "scan_profile", "striped", "scan", "diag")
    for bits in (8, 16, "sat")
]


def read_proteins() -> list[str]:
    records = gzip.decompress(PROTEINS.read_bytes()).decode().split("\n>")
    return ["".join(record.split("\n")[1:]) for record in records]


def write_fasta(name: str, sequences: list[str]) -> Path:
    path = WORK / f"{name}.fa"
    path.write_text("".join(f">{name}{i}\n{letters}\n" for i, letters in enumerate(sequences)))
    return path


@dataclass
class Pairs:
    """Each method times one tool on all queries against all subjects, in GCUPS."""

    queries: list[str]
    subjects: list[str]

    def gigacells(self) -> float:
        return sum(map(len, self.queries)) * sum(map(len, self.subjects)) * SHUFFLES / 1e9

    def command(self) -> list[object]:
        files = write_fasta("query", self.queries), write_fasta("subject", self.subjects)
        return ["align", *files, "-o", WORK / "pairs.tsv"]

    def lanewise(self, bench: Bench, threads: int) -> float:
        return self.gigacells() / replace(bench, threads=threads).lanewise_once(*self.command()).seconds

    def ssearch(self) -> float:
        """It shuffles its library as a whole, so each subject takes a process."""
        queries = write_fasta("query", self.queries)
        options = [
            "-q",
            "-p",
            "-T",
            "1",
            "-s",
            "BP62",
            "-k",
            str(SHUFFLES),
            "-Z",
            "1",
            "-E",
            "1e9",
            "-m",
            "8",
        ]
        seconds = 0.0
        for subject in self.subjects:
            library = write_fasta("subject", [subject])
            start = time.perf_counter()
            subprocess.run(["ssearch36", *options, queries, library], check=True, capture_output=True)
            seconds += time.perf_counter() - start
        return self.gigacells() / seconds

    def peer(self, function: str, shuffles: int = SHUFFLES) -> float:
        """Scores that overflow are not made again, which favours the peer."""
        lines = "".join(f"{query} {subject}\n" for query in self.queries for subject in self.subjects)
        return float(subprocess.check_output([PEERS, function, str(shuffles)], input=lines, text=True))


def build_peers() -> None:
    source = Path(__file__).with_name("align_peers.cpp")
    subprocess.check_call(["c++", "-O3", "-march=native", source, "-o", PEERS, "-lparasail"])


def draw_pairs(proteins: list[str], length: int, queries: int, subjects: int) -> Pairs:
    near = [letters for letters in proteins if abs(len(letters) - length) <= length / 10]
    drawn = random.Random(length).sample(near, queries + subjects)
    return Pairs(drawn[:queries], drawn[queries:])


def compare(bench: Bench, length: int, pairs: Pairs) -> None:
    best = max(PARASAIL, key=lambda function: pairs.peer(function, 20))
    tools: dict[str, Callable[[], float]] = {
        "lanewise": lambda: pairs.lanewise(bench, 1),
        "two threads": lambda: pairs.lanewise(bench, 2),
        "ssearch36": pairs.ssearch,
        "parasail": lambda: pairs.peer(best),
        "scalar": lambda: pairs.peer("sw", 10),
        "limit": lambda: pairs.peer("limit"),
    }
    # In turns, so that a change in the machine's speed meets them all.
    rounds = [{name: tool() for name, tool in tools.items()} for _ in range(bench.repeats)]
    speed = {name: statistics.median(speeds[name] for speeds in rounds) for name in tools}
    ours = speed["lanewise"]
    print_row(
        f"{length:,}",
        f"{len(pairs.queries) * len(pairs.subjects):,}",
        f"{ours:.1f}",
        *(f"{speed[name]:.2f} ({ours / speed[name]:.1f}x)" for name in ("ssearch36", "parasail", "scalar")),
        f"{speed['two threads'] / ours:.2f}x",
        f"{ours / speed['limit']:.0%} of {speed['limit']:.0f}",
        best,
    )


def grow(bench: Bench, proteins: list[str]) -> None:
    print_header("A protein against itself, 64 shuffles; then many short pairs", "job", "seconds", "MB")
    joined = "".join(proteins)
    jobs = {f"{n:,} letters": Pairs([joined[:n]], [joined[:n]]) for n in (50, 5_000, 50_000)}
    short = [letters[:50] for letters in proteins[:1000]]
    jobs |= {f"{n * len(short):,} pairs": Pairs(short[:n], short) for n in (5, 50)}
    for name, pairs in jobs.items():
        run = bench.lanewise_once(*pairs.command(), "--shuffles", 64)
        print_row(name, f"{run.seconds:.2f}", f"{run.megabytes:.0f}")


def run(bench: Bench) -> None:
    build_peers()
    proteins = read_proteins()
    print_header(
        f"GCUPS on one thread with {SHUFFLES:,} shuffles, and lanewise's lead",
        *("length", "pairs", "lanewise", "ssearch36", "parasail's best", "scalar"),
        *("two threads", "of the limit", "parasail's function"),
    )
    for length, (queries, subjects) in COUNTS.items():
        compare(bench, length, draw_pairs(proteins, length, queries, subjects))
    grow(bench, proteins)
