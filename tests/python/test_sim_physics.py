"""The models against closed forms and published values, on the CPU and on OpenCL."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest
from ase import Atoms
from ase.calculators.lj import LennardJones
from scipy.spatial.transform import Rotation
from scipy.special import ellipk

from lanewise import sim

SCENES = Path(__file__).resolve().parents[2] / "examples/scenes"


@pytest.fixture(params=["cpu", "opencl"])
def start(request):
    return partial(sim.Simulation, device=request.param)


def after(start, time, steps, position, velocity, charge=0, **scene):
    """One particle's position and velocity."""
    own = {"position": position, "velocity": velocity, "charge": charge}
    run = start({"model": "particles", "dt": time / steps, "particle": [own], **scene})
    run.step(steps)
    return run.positions[0], run.velocities[0]


def assert_second_order(error, steps):
    assert error(steps) / error(2 * steps) == pytest.approx(4, rel=0.1)


def test_a_throw_with_drag(start):
    gravity, drag, speed = np.array([0, 0, -9.81]), 0.8, np.array([3.0, 1, 8])
    final = gravity / drag
    position = 2 * final + (speed - final) * -np.expm1(-2 * drag) / drag
    throw = partial(
        after, start, 2, position=[0, 0, 0], velocity=speed, fields={"gravity": gravity, "drag": drag}
    )
    assert throw(400)[0] == pytest.approx(position, abs=1e-4)
    assert throw(10)[1] == pytest.approx(final + (speed - final) * np.exp(-2 * drag), abs=1e-5)
    assert_second_order(lambda steps: np.linalg.norm(throw(steps)[0] - position), 10)


@pytest.mark.parametrize("steps", [1, 7, 100])
@pytest.mark.parametrize(
    ("shape", "normal"),
    [
        ({"plane": {"point": [2, 0, 0], "normal": [-3, 4, 0]}}, [-0.6, 0.8, 0]),
        ({"sphere": {"center": [2.3, -0.4, 0], "radius": 0.5}}, [-0.6, 0.8, 0]),
        ({"sphere": {"center": [-6, 6, 0], "radius": 10, "inside": True}}, [-0.8, 0.6, 0]),
        ({"box": {"min": [2, -1, -1], "max": [2.01, 1, 1]}}, [-1, 0, 0]),
        ({"box": {"min": [-9, -9, -9], "max": [2, 9, 9], "inside": True}}, [-1, 0, 0]),
    ],
)
def test_a_bounce_off_each_shape(start, shape, normal, steps):
    """Each is hit at (2, 0, 0), at time 1."""
    shape, before = {kind: keys | {"restitution": 0.5} for kind, keys in shape.items()}, np.array([2, 0, 0.2])
    velocity = before - 1.5 * (before @ normal) * np.array(normal)
    found = after(start, 1.7, steps, [0, 0, -0.2], before, **shape)
    assert np.hstack(found) == pytest.approx(np.hstack([[2, 0, 0] + 0.7 * velocity, velocity]), abs=2e-4)


@pytest.mark.parametrize(
    "floor", [{"plane": {"normal": [0, 0, 1]}}, {"box": {"min": [-9, -9, -1], "max": [9, 9, 0]}}]
)
def test_a_ball_bounces_lower_and_comes_to_rest(start, floor):
    floor = {kind: keys | {"restitution": 0.5} for kind, keys in floor.items()}
    drop = partial(
        after, start, position=[0, 0, 5], velocity=[1, 0, 0], fields={"gravity": [0, 0, -10]}, **floor
    )
    assert np.hstack(drop(1.5, 101)) == pytest.approx([1.5, 0, 1.25, 1, 0, 0], abs=1e-3)
    assert np.hstack(drop(5, 501)) == pytest.approx([5, 0, 0, 1, 0, 0], abs=1e-4)


def test_a_particle_slides_in_a_bowl_as_a_pendulum(start):
    bowl = {"sphere": {"radius": 1, "inside": True, "restitution": 0.3}, "fields": {"gravity": [0, 0, -10]}}
    period, side = 4 * ellipk(np.sin(np.pi / 8) ** 2) / 10**0.5, 0.5**0.5
    swing = partial(after, start, position=[side, 0, -side], velocity=[0, 0, 0], **bowl)
    position, velocity = swing(50.1 * period, 10_000)
    assert velocity @ velocity / 2 + 10 * position[2] == pytest.approx(-10 * side, abs=0.02)
    assert swing(period / 4, 40)[0] == pytest.approx([0, 0, -1], abs=2e-4)


@pytest.mark.parametrize("slope", [0.05, 1, 3])
def test_particles_settle_in_a_groove_and_slide_along_it(start, slope):
    planes = [{"normal": [side, 0, slope], "restitution": 0.5} for side in (1, -1)]
    cloud = {"generator": "ball", "count": 50, "center": [0, 0, 3], "radius": 0.1, "velocity": [0, 1, 0]}
    run = start(
        {"model": "particles", "dt": 0.01, "plane": planes, "start": cloud, "fields.gravity": [0, 0, -10]}
    )
    run.step(3000)
    assert np.abs(run.positions[:, ::2]).max() < 1e-3 and np.abs(run.velocities - [0, 1, 0]).max() < 1e-3


@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_a_sphere_of_any_size_is_hit(start, unit):
    velocity = after(start, 5, 7, [-3 * unit, 0], [unit, 0], sphere={"radius": unit / 100})[1]
    assert velocity / unit == pytest.approx([-1, 0, 0])


def test_the_boris_push(start):
    dt, frequency, speed = 0.3, 2.0, 1.5
    own = {"position": [0, 0, 0], "velocity": [speed, 0, 0], "charge": 3, "mass": 6}
    run = start({"model": "particles", "dt": dt, "particle": own, "fields": {"magnetic": [0, 0, 4]}})
    path = np.array(
        [(run.step(), np.hstack([run.positions[0, :2], run.velocities[0, :2]]))[1] for _ in range(50)]
    )
    places, velocities = path[:, 0] + 1j * path[:, 1], path[:, 2] + 1j * path[:, 3]
    assert np.abs(velocities) == pytest.approx(speed, rel=1e-5)
    assert np.angle(velocities[:-1] / velocities[1:]) == pytest.approx(
        2 * np.arctan(frequency * dt / 2), rel=1e-5
    )
    radius = speed / frequency * np.hypot(1, frequency * dt / 2)
    assert np.abs(places + 1j * radius) == pytest.approx(radius, rel=1e-5)


def test_crossed_fields_give_a_cycloid(start):
    fields, time = {"electric": [0, 2, 0], "magnetic": [0, 0, 1]}, 5
    wanted = [2 * (time - np.sin(time)), 2 * (1 - np.cos(time)), 0]
    assert_second_order(
        lambda n: np.linalg.norm(after(start, time, n, [0, 0], [0, 0], 1, fields=fields)[0] - wanted), 40
    )


def test_an_emitters_steady_count_and_ages(start):
    run = start(
        {"model": "particles", "dt": 0.03, "emitter": {"rate": 250, "lifetime": 1.2, "velocity": [1, 0, 0]}}
    )
    for steps, count in [(0, 0), (20, 150), (20, 300), (1, 300), (707, 300)]:
        run.step(steps)
        assert run.observe()["count"] == run.alive.sum() == count
    assert np.sort(run.positions[run.alive, 0]) == pytest.approx((np.arange(300) + 0.5) / 250, abs=1e-5)


def test_an_emitter_fills_its_balls_evenly(start):
    run = start(
        {
            "model": "particles",
            "dt": 1e-4,
            "emitter": {"rate": 2e8, "lifetime": 1e-4, "radius": 2, "spread": 3},
        }
    )
    run.step()
    both = np.hstack([run.positions / 2, run.velocities / 3])[run.alive]
    assert both.T @ both / len(both) == pytest.approx(np.eye(6) / 5, abs=0.006)


FRAMES = [
    {"name": "hand", "parent": "arm", "origin": [2, 0, 0], "axis": [1, 1, 0], "spin": -3, "angle": 0.4},
    {"name": "arm", "origin": [0, 1, 0], "velocity": [0, 0, 0.5], "spin": 1.1},
]


def in_world(time, point=(0, 0.5, 0.2)):
    in_arm = np.array([2, 0, 0]) + Rotation.from_rotvec(
        np.array([1, 1, 0]) / 2**0.5 * (0.4 - 3 * time)
    ).apply(point)
    return np.array([0, 1, 0.5 * time]) + Rotation.from_rotvec([0, 0, 1.1 * time]).apply(in_arm)


def test_a_point_in_two_nested_turning_frames(start):
    position, velocity = after(start, 2, 9, [0, 0.5, 0.2], [0, 0, 0], frame=FRAMES, **{"start.frame": "hand"})
    assert position == pytest.approx(in_world(2), abs=1e-6)
    assert velocity == pytest.approx((in_world(2 + 1e-6) - in_world(2 - 1e-6)) / 2e-6, abs=1e-5)
    seen = after(start, 2, 9, in_world(2), [0, 0, 0], frame=FRAMES, camera="hand")[0]
    assert seen == pytest.approx([0, 0.5, 0.2], abs=1e-6)


def test_an_emitter_in_a_frame_throws_along_its_tangent(start):
    emitter = {"rate": 1, "lifetime": 9, "frame": "hand", "position": [0, 0.5, 0.2]}
    run = start({"model": "particles", "dt": 0.003, "frame": FRAMES, "emitter": emitter})
    run.step(400)
    wanted = in_world(0.5) + 0.7 * (in_world(0.5 + 1e-6) - in_world(0.5 - 1e-6)) / 2e-6
    assert run.positions[run.alive][0] == pytest.approx(wanted, abs=1e-4)


@pytest.mark.parametrize("method", ["direct", "tree"])
def test_the_figure_eight(start, method):
    def miss(steps):
        run = start(SCENES / "figure-eight.toml", settings={"dt": 6.32591398 / steps, "method": method})
        first = run.positions.copy()
        assert run.observe()["energy"] == pytest.approx(-1.28714199, abs=1e-8)
        run.step(steps)
        return np.abs(run.positions - first).max()

    assert miss(1000) < 1e-4
    assert_second_order(miss, 250)


@pytest.mark.parametrize("precision", ["float32", "float64"])
def test_the_earth_goes_round_the_sun_in_metres(start, precision):
    sun, au, g = 1.989e30, 1.496e11, 6.674e-11
    speed = (g * sun / au) ** 0.5
    bodies = [{"position": [0, 0], "mass": sun}, {"position": [au, 0], "velocity": [0, speed], "mass": 0}]
    run = start(
        {
            "model": "gravity",
            "G": g,
            "dt": np.pi * au / speed / 300,
            "precision": precision,
            "particle": bodies,
        }
    )
    run.step(300)
    assert run.positions[1] / au == pytest.approx([-1, 0, 0], abs=3e-4)


def test_the_plummer_sphere(start):
    run = start(SCENES / "plummer.toml", settings={"precision": "float32", "G": 4, "dt": 0.005})
    assert run.masses.sum() == 1
    radii = np.linalg.norm(run.positions, axis=1)
    assert np.mean(radii < 0.589049) == pytest.approx(2**-1.5, abs=0.01)
    for steps, tolerance in [(0, 0.01), (50, 0.04)]:
        run.step(steps)
        now = run.observe()
        assert now["energy"] == pytest.approx(-4 * 0.25, rel=0.01)
        assert now["half_mass_radius"] == pytest.approx(0.768571, rel=tolerance)
        assert -2 * now["kinetic"] / now["potential"] == pytest.approx(1, rel=tolerance)


def test_the_trees_force_error(start):
    def forces(**keys):
        run = start(
            {"model": "gravity", "dt": 1e-12, "start": {"generator": "plummer", "count": 4000}, **keys}
        )
        run.velocities = 0
        run.step()
        return run.velocities

    exact = forces()
    for theta, most in [(0.3, 1.2e-3), (0.5, 5e-3), (0.8, 2e-2)]:
        errors = np.linalg.norm(forces(theta=theta) - exact, axis=1) / np.linalg.norm(exact, axis=1)
        assert most / 10 < np.sqrt(np.mean(errors**2)) < most


def test_the_lennard_jones_melt(start):
    run = start(SCENES / "lj-melt.toml")
    first = run.observe()
    assert [first[name] for name in ("potential", "energy", "pressure")] == pytest.approx(
        [-6.7733680533, -4.6134355533, -5.0197072591], abs=1e-8
    )
    run.step(100)
    assert run.observe()["temperature"] == pytest.approx(0.757, abs=0.006)
    assert run.observe()["energy"] / first["energy"] - 1 == pytest.approx(0.0019, abs=0.0002)


LIQUID = {
    "model": "md",
    "dt": 0.005,
    "start": {"generator": "fcc", "cells": 4, "density": 0.8, "temperature": 3},
}


def test_argon_agrees_with_ase(start):
    sigma, epsilon, mass = 3.4, 0.0104, 39.9
    lattice = {"start.density": 0.8 / sigma**3, "start.temperature": 3 * epsilon}
    run = start(LIQUID | lattice | {"sigma": sigma, "epsilon": epsilon, "mass": mass, "dt": 1, "shift": True})
    run.step(100)
    atoms = Atoms("Ar256", run.positions, cell=run.box, pbc=True, masses=[mass] * 256)
    atoms.set_velocities(run.velocities)
    atoms.calc = LennardJones(sigma=sigma, epsilon=epsilon, rc=2.5 * sigma)
    assert run.observe()["energy"] == pytest.approx(atoms.get_total_energy() / 256, rel=1e-9)
    assert run.observe()["pressure"] == pytest.approx(
        -atoms.get_stress(include_ideal_gas=True)[:3].mean(), rel=1e-9
    )
    radii, g = run.rdf()
    edges = np.linspace(0, radii[0] + radii[-1], len(g) + 1)
    pairs = np.histogram(atoms.get_all_distances(mic=True)[np.triu_indices(256, 1)], edges)[0]
    assert g == pytest.approx(pairs * atoms.get_volume() / (128 * 255 * 4 / 3 * np.pi * np.diff(edges**3)))


def test_atoms_move_to_second_order(start):
    def velocities(steps):
        run = start(LIQUID | {"dt": 0.1 / steps, "cutoff": 3.4})
        run.step(steps)
        return run.velocities

    fine = velocities(400)
    assert_second_order(lambda steps: np.linalg.norm(velocities(steps) - fine), 15)


def test_the_thermostat_gives_maxwells_velocities(start):
    run, drawn = start(LIQUID | {"thermostat": {"temperature": 1.2, "damping": 0.1}}), []
    run.step(300)
    for _ in range(60):
        run.step(20)
        drawn.append(run.velocities.copy())
    assert np.var(drawn) == pytest.approx(1.2, rel=0.025)
    assert np.mean(np.power(drawn, 4)) / np.var(drawn) ** 2 == pytest.approx(3, abs=0.1)


def spin_samples(start, size, temperature, frames, every):
    run = start({"model": "ising", "size": size, "temperature": temperature, "start.generator": "up"})
    run.step(300)
    rows = [(run.step(every), run.observe())[1] for _ in range(frames)]
    return [np.array([row[name] for row in rows]) for name in ("energy", "abs_magnetization")]


def test_onsagers_energy_and_yangs_magnetization(start):
    cold, hot = (np.mean(spin_samples(start, 200, temperature, 200, 5), 1) for temperature in (2, 3))
    assert cold == pytest.approx([-1.74556458, 0.91131938], abs=0.002)
    assert hot[0] == pytest.approx(-0.81730959, abs=0.002) and hot[1] < 0.03


def test_the_critical_temperature(start):
    """There Binder's cumulant is 0.6107 at any size (Kamieniarz and Blöte, 1993)."""
    moments = [spin_samples(start, 16, factor * 2.269185314, 1500, 10)[1] for factor in (0.95, 1, 1.05)]
    below, at, above = (1 - np.mean(m**4) / (3 * np.mean(m**2) ** 2) for m in moments)
    assert at == pytest.approx(0.6107, abs=0.02) and below > 0.64 and above < 0.58
