import json
import pickle
import signal
from pathlib import Path

import numpy as np
import pytest

from lanewise import sim

TESTS = Path(__file__).resolve().parents[1]
SCENES = TESTS.parent / "examples/scenes"
SMALL = {
    "fountain": {"emitter.rate": 10},
    "plummer": {"start.count": 20},
    "lj-melt": {"start.cells": 2, "cutoff": 1.6},
    "ising": {"size": 8},
}


def small(name, **options):
    return sim.Simulation(SCENES / f"{name}.toml", settings=SMALL[name], **options)


@pytest.mark.parametrize("device", ["cpu", "opencl"])
@pytest.mark.parametrize("name", ["plummer", "lj-melt"])
def test_views_follow_the_state_and_take_edits(name, device):
    run = small(name, device=device)
    run.step(3)
    positions, before = run.positions, run.positions.copy()
    run.step(20)
    assert np.shares_memory(positions, run.positions) and np.abs(positions - before).max() > 0.05
    run.velocities *= -1
    run.step(20)
    assert positions == pytest.approx(before, abs=1e-5)
    assert (run.steps, run.device.partition(":")[0]) == (43, device)
    del run
    assert positions == pytest.approx(before, abs=1e-5)


def test_spins_are_a_view_too():
    run = small("ising")
    run.spins[::2] = -1
    assert run.observe()["energy"] == 0
    run.spins[0, 0] = 0
    with pytest.raises(ValueError, match="neither 1 nor -1"):
        run.step()
    with pytest.raises(AttributeError, match="no positions"):
        run.positions  # noqa: B018


def test_what_a_moving_camera_sees_is_read_only():
    run = sim.Simulation(
        {
            "model": "particles",
            "dt": 1,
            "particle": {"position": [1, 2]},
            "camera": "eye",
            "frame": {"name": "eye", "origin": [1, 0]},
        }
    )
    assert run.positions.tolist() == [[0, 2, 0]] and not run.positions.flags.writeable


def test_a_path_a_text_and_a_dict_give_the_same(tmp_path):
    path, given = SCENES / "ising.toml", {"size": np.int64(8), "steps": 100}
    keys = {"model": "ising", "temperature": 2, "every": 20, "start": {"generator": "up"}}
    runs = [sim.run(scene, tmp_path / "rows.csv", settings=given) for scene in (path, path.read_text(), keys)]
    assert (runs[0].model, runs[0].steps, runs[0].particles, runs[0].device) == ("ising", 100, 64, "cpu")
    found = [run.observables for run in runs]
    assert found[0]["step"].tolist() == [0, 20, 40, 60, 80, 100]
    assert found[0]["energy"].tolist() == found[1]["energy"].tolist() == found[2]["energy"].tolist()
    assert (
        np.loadtxt(tmp_path / "rows.csv", skiprows=1, delimiter=",")[:, 2].tolist()
        == found[0]["energy"].tolist()
    )
    with pytest.raises(ValueError, match="'size' must be"):
        sim.run(keys | {"size": "big"})


@pytest.mark.parametrize("name", SMALL)
def test_a_checkpoint_brings_back_the_same_future(name, tmp_path):
    run, other = small(name), small(name)
    run.step(50)
    run.save(tmp_path / "state")
    run.step(50)
    other.restore(tmp_path / "state")
    other.step(50)
    assert other.observe() == run.observe()
    with pytest.raises(TypeError, match="save and restore"):
        pickle.dumps(run)


@pytest.mark.parametrize("name", SMALL)
def test_the_first_checkpoint_format_opens(name):
    folder = TESTS / "cli/checkpoints"
    run = small(name)
    run.restore(folder / f"{name}-1.checkpoint")
    run.step(2)
    assert run.observe() == pytest.approx(
        json.loads((folder / "two-steps-on.json").read_text())[name], rel=1e-5, abs=1e-9
    )


@pytest.mark.parametrize("device", ["cpu", "opencl"])
def test_a_blow_up_names_its_step_on_every_device(device, tmp_path):
    atoms = [{"position": [1, 1, 1], "velocity": [3, 0, 0]}, {"position": [4, 1, 1], "velocity": [-3, 0, 0]}]
    for step, scene in [
        (5, {"model": "md", "dt": 0.1, "box": 9, "particle": atoms}),
        (5, {"model": "particles", "dt": 1, "particle": atoms, "fields": {"gravity": [0, 1e17]}}),
        (
            4,
            {
                "model": "gravity",
                "dt": 1e37,
                "precision": "float32",
                "G": 1e-36,
                "particle": {"position": [0, 0], "velocity": [10, 0]},
            },
        ),
    ]:
        run = sim.Simulation(scene, device=device)
        run.save(tmp_path / "start")
        for _ in range(2):
            with pytest.raises(ValueError, match=f"blew up at step {step}:"):
                run.step(40)
        run.restore(tmp_path / "start")
        run.step(step - 1)


def test_ctrl_c_leaves_a_whole_step():
    def interrupt(*_):
        raise KeyboardInterrupt

    run, again = (sim.Simulation(SCENES / "plummer.toml", settings={"start.count": 1000}) for _ in range(2))
    before = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    with pytest.raises(KeyboardInterrupt):
        run.step(10**9)
    signal.signal(signal.SIGALRM, before)
    again.step(run.steps)
    assert np.array_equal(run.positions, again.positions)


def test_steps_that_float32_would_round_away_get_a_note():
    far = {"position": [1000, 0], "velocity": [0.25, 0]}
    with pytest.warns(UserWarning, match="float32 rounds"):
        sim.run({"model": "particles", "dt": 1e-4, "steps": 9, "particle": far})
