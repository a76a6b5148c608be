"""The physics beside LAMMPS and REBOUND, and beside the machine's limits. Peers take turns with lanewise."""

import os
import re
import statistics
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any

import numpy as np
import rebound
from numpy.typing import NDArray

from bench.measure import Bench
from bench.tables import BUILD, WORK, print_header, print_row
from lanewise.sim import Simulation

Timer = Callable[[], float]
Vectors = NDArray[np.floating[Any]]
MELT = BUILD.parent / "examples/scenes/lj-melt.toml"
LAMMPS_MELT = """
units lj
lattice fcc 0.8442
region all block 0 20 0 20 0 20
create_box 1 all
create_atoms 1 box
mass 1 1
velocity all create 1.44 1 loop geom
pair_style lj/cut/opt 2.5
pair_coeff 1 1 1 1
neighbor 0.3 bin
neigh_modify delay 0 every 20 check no
fix move all nve
run 100
"""
# So short that the bodies stay where they are, and their velocities give the forces.
INSTANT = 1e-12


def in_turns(bench: Bench, *timers: Timer) -> list[float]:
    rounds = [[timer() for timer in timers] for _ in range(bench.repeats)]
    return [statistics.median(own) for own in zip(*rounds, strict=True)]


def timed(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def started(scene: Any, threads: int, **settings: Any) -> Simulation:
    simulation = Simulation(scene, settings=settings, device="cpu", threads=threads)
    simulation.step()
    return simulation


def our_melt(threads: int, cells: list[int]) -> float:
    return timed(started(MELT, threads, start={"cells": cells}).step, 100)


def lammps_melt(ranks: int) -> float:
    script = WORK / "melt.in"
    script.write_text(LAMMPS_MELT)
    as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
    command = [
        "mpirun",
        *as_root,
        "--oversubscribe",
        "-np",
        str(ranks),
        "lmp",
        "-log",
        "none",
        "-in",
        str(script),
    ]
    return float(re.findall(r"Loop time of (\S+)", subprocess.check_output(command, text=True))[0])


def melt(bench: Bench) -> None:
    print_header(
        "The melt, million atom-steps a second: lanewise's forces in float32, LAMMPS's in float64",
        "cores",
        "lanewise",
        "LAMMPS",
        "lead",
        "at ten times the atoms",
    )
    for cores in sorted({1, bench.threads}):
        timers = [partial(our_melt, cores, cells) for cells in ([20, 20, 20], [40, 40, 50])]
        ours, large, theirs = in_turns(bench, *timers, partial(lammps_melt, cores))
        print_row(
            cores,
            f"{3.2 / ours:.1f}",
            f"{3.2 / theirs:.2f}",
            f"{theirs / ours:.1f}x",
            f"{large / ours:.1f}x the time",
        )


def cluster(count: int, threads: int, **settings: Any) -> Simulation:
    scene = {"model": "gravity", "dt": INSTANT, "start": {"generator": "plummer", "count": count}}
    return Simulation(scene, settings=settings, device="cpu", threads=threads)


def our_forces(simulation: Simulation) -> Vectors:
    simulation.velocities[:] = 0
    simulation.step()
    return simulation.velocities / INSTANT


def rebound_of(positions: Vectors, theta: float | None) -> rebound.Simulation:
    theirs = rebound.Simulation()
    theirs.integrator, theirs.dt = "leapfrog", INSTANT
    if theta is not None:
        theirs.root_size, theirs.gravity, theirs.opening_angle2 = (
            2.1 * np.abs(positions).max(),
            "tree",
            theta**2,
        )
    for x, y, z in positions:
        theirs.add(m=1 / len(positions), x=x, y=y, z=z)
    return theirs


def rebound_forces(theirs: rebound.Simulation) -> Vectors:
    theirs.steps(1)
    velocities = np.empty((theirs.N, 3))
    theirs.serialize_particle_data(vxvyvz=velocities)
    return velocities / INSTANT


def force_errors(found: Vectors, exact: Vectors) -> tuple[float, float]:
    """The root mean square of each body's relative error, and its 99th percentile."""
    errors = np.linalg.norm(found - exact, axis=1) / np.linalg.norm(exact, axis=1)
    return float(np.sqrt(np.mean(errors**2))), float(np.percentile(errors, 99))


def direct(bench: Bench) -> None:
    count, steps = 4096, 10
    names = (
        "precision",
        "threads",
        "ms a step",
        "REBOUND",
        "lead",
        "error against it",
        "of the multiply-add limit",
    )
    print_header(f"The direct sum of {count} bodies; REBOUND has one thread and float64", *names)
    theirs = rebound_of(cluster(count, 1).positions, None)
    exact = rebound_forces(theirs)
    # A pair needs at least 10 additions and multiply-adds beside its root; float64 has half the lanes.
    for precision, width in [("float64", 2), ("float32", 1)]:
        for threads in sorted({1, bench.threads}):
            ours = cluster(count, threads, precision=precision)
            error = force_errors(our_forces(ours), exact)[0]
            own, peer = in_turns(bench, partial(timed, ours.step, steps), partial(timed, theirs.steps, steps))
            share = (
                2
                * 10
                * width
                * steps
                * count**2
                / own
                / (1e9 * bench.limits.gigaflops * threads / bench.threads)
            )
            print_row(
                precision,
                threads,
                f"{1e3 * own / steps:.1f}",
                f"{1e3 * peer / steps:.1f}",
                f"{peer / own:.1f}x",
                f"{error:.0e}",
                f"{share:.0%}",
            )


def tree(bench: Bench) -> None:
    count = 32768
    names = "tool", "theta", "threads", "ms a step", "lead", "rms error", "99th percentile"
    print_header(f"The tree of {count} bodies in float64, but lanewise's distant terms in float32", *names)
    exact = our_forces(cluster(count, bench.threads, method="direct"))
    theirs = rebound_of(cluster(count, 1, method="tree").positions, 0.5)
    their_errors = force_errors(rebound_forces(theirs), exact)

    @cache
    def errors(theta: float) -> tuple[float, float]:
        return force_errors(our_forces(cluster(count, bench.threads, theta=theta)), exact)

    equal = next(
        step / 50 for step in range(40, 1, -1) if np.less_equal(errors(step / 50), their_errors).all()
    )
    cases = [
        (equal, 1),
        (equal, bench.threads),
        *((theta, bench.threads) for theta in (0.3, 0.5, 0.8) if theta != equal),
    ]
    runs = [cluster(count, threads, theta=theta) for theta, threads in cases]
    for own in runs:
        own.step()
    peer, *seconds = in_turns(
        bench, partial(timed, theirs.steps, 2), *(partial(timed, own.step, 2) for own in runs)
    )
    print_row("REBOUND", 0.5, 1, f"{500 * peer:.0f}", "", *(f"{error:.3%}" for error in their_errors))
    for (theta, threads), own_seconds in zip(cases, seconds, strict=True):
        print_row(
            "lanewise",
            theta,
            threads,
            f"{500 * own_seconds:.0f}",
            f"{peer / own_seconds:.1f}x",
            *(f"{error:.3%}" for error in errors(theta)),
        )


def particles(bench: Bench) -> None:
    count = 10_000_000
    cloud = {"generator": "ball", "count": count, "center": [0, 0, 1], "spread": 1, "charge": 1}
    scene = {
        "model": "particles",
        "dt": 0.001,
        "start": cloud,
        "fields": {"gravity": [0, 0, -9.81], "drag": 0.1},
    }
    cases: dict[str, tuple[int, dict[str, Any]]] = {
        "gravity and drag, above a floor": (48, {"plane": {"normal": [0, 0, 1]}}),
        "in a sphere, where 1 in 1,800 bounces a step": (
            48,
            {"sphere": {"center": [0, 0, 1], "radius": 1, "inside": True}, "fields": {"gravity": [0, 0, 0]}},
        ),
        "with a magnetic field": (52, {"fields": {"magnetic": [0, 1, 1]}}),
        "seen from a turning frame": (72, {"frame": {"name": "eye", "spin": 1}, "camera": "eye"}),
    }
    names = "case", "ms a step", "GB/s", "of NumPy's update in place", "ms a step, 100 at once"
    print_header(f"{count:,} particles in float32", *names)
    values = np.array_split(np.ones(6 * count, np.float32), bench.threads)
    with ThreadPoolExecutor(bench.threads) as pool:
        for name, (size, settings) in cases.items():
            ours = started(scene, bench.threads, **settings)
            update = partial(timed, lambda: list(pool.map(lambda own: np.negative(own, out=own), values)))
            step, limit = in_turns(bench, partial(timed, ours.step), update)
            share = size / step / (48 / limit)
            print_row(
                name,
                f"{1e3 * step:.1f}",
                f"{size * count / step / 1e9:.1f}",
                f"{share:.0%}",
                f"{10 * timed(ours.step, 100):.1f}",
            )


def ising(bench: Bench) -> None:
    ours = started({"model": "ising", "size": 4096, "temperature": 2.269}, bench.threads)
    seconds = in_turns(bench, partial(timed, ours.step, 50))[0]
    print(f"\nIsing, 4,096 x 4,096 at Tc: {50 * 4096**2 / seconds / 1e9:.1f} spin updates a nanosecond")


def run(bench: Bench) -> None:
    for part in (melt, direct, tree, particles, ising):
        part(bench)
