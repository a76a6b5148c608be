"""Running a tool in a process of its own."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bench.limits import Limits
from bench.tables import BUILD, WORK


@dataclass
class Run:
    seconds: float
    megabytes: float
    report: dict[str, Any]


@dataclass
class Bench:
    threads: int
    repeats: int
    limits: Limits

    def process(self, command: Sequence[object]) -> Run:
        # GNU time starts the tool afresh; a child forked from here would inherit this process's peak memory.
        memory = WORK / f"peak-{threading.get_ident()}.txt"
        limits = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], str(self.threads))
        start = time.perf_counter()
        output = subprocess.check_output(
            ["time", "-f", "%M", "-o", memory, *map(str, command)], env=os.environ | limits
        )
        seconds = time.perf_counter() - start
        megabytes = int(memory.read_text()) * 1024 / 1e6
        memory.unlink()
        return Run(seconds, megabytes, json.loads(output[output.index(b"{") :]))

    def lanewise_once(self, *arguments: object) -> Run:
        """Timed as a whole process: start, reading and writing included."""
        return self.process(
            [
                BUILD / "release/lanewise",
                *arguments,
                "--device",
                "cpu",
                "--threads",
                self.threads,
                "--json",
                "--quiet",
            ]
        )

    def lanewise(self, *arguments: object) -> Run:
        return median([self.lanewise_once(*arguments) for _ in range(self.repeats)])

    def peer(self, *arguments: object) -> Run:
        return self.module("peers", *arguments)

    def module(self, name: str, *arguments: object) -> Run:
        """Timed around its one call, without imports."""
        run = self.process([sys.executable, "-m", f"bench.{name}", self.threads, *arguments])
        return Run(run.report["seconds"], run.megabytes, run.report)


def median(runs: list[Run]) -> Run:
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]
