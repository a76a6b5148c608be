"""Particles in fields, gravity, molecular dynamics and the Ising model. docs/sim.md has the scene's keys."""

import json
import os
import threading
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from lanewise import _core, _options
from lanewise._pickles import stamp, unstamp

__all__ = ["Result", "Simulation", "run"]

_Path = str | os.PathLike[str]
_Scene = _Path | Mapping[str, Any]


def _toml(value: Any, key: str) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, Real):
        return repr(float(value))
    if isinstance(value, Mapping):
        return (
            "{"
            + ", ".join(f"{_toml(str(name), key)} = {_toml(item, name)}" for name, item in value.items())
            + "}"
        )
    if isinstance(value, Sequence):
        return "[" + ", ".join(_toml(item, key) for item in value) + "]"
    _options.refuse(key, value, "a scene holds numbers, texts, truth values, lists and dicts")


def _scene(scene: _Scene, settings: Mapping[str, Any] | None, seed: int) -> _core.Scene:
    path, text, items = None, "", list((settings or {}).items())
    if isinstance(scene, Mapping):
        items[:0] = scene.items()
    elif isinstance(scene, str) and "\n" in scene:
        text = scene
    else:
        _options.require_file(scene)
        path = os.fsencode(scene)
    lines = [f"{key} = {_toml(value, key)}" for key, value in items]
    return _core.make_scene(path, text, lines, _options.whole("seed", seed, 0, 2**64 - 1))


@dataclass(frozen=True, eq=False)
class Result:
    """`observables` has each one's values at the frames. `particles`, or spins, are the last frame's."""

    observables: dict[str, NDArray[np.float64]] = field(repr=False)
    model: str
    steps: int
    particles: int
    device: str

    def __getstate__(self) -> dict[str, Any]:
        return stamp(vars(self), 1)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(unstamp(state, 1, self))


def _warn(notes: list[str]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)


def run(
    scene: _Scene,
    *outputs: _Path,
    settings: Mapping[str, Any] | None = None,
    rdf: _Path | None = None,
    checkpoint: _Path | None = None,
    checkpoint_every: float = 60,
    seed: int = 0,
    device: str = "auto",
    threads: int | None = None,
) -> Result:
    """Runs a scene as `lanewise sim` does.

    The scene is a path, TOML text of several lines, or a dict. `settings`, such as {"start.count": 1000}, win
    over its values. Notes come as warnings.
    """
    found = _core.run_sim(
        _scene(scene, settings, seed),
        [os.fsencode(path) for path in outputs],
        os.fsencode(rdf or ""),
        os.fsencode(checkpoint or ""),
        checkpoint_every,
        _options.context(device, threads),
    )
    _warn(found["notes"])
    return Result(found["observables"], found["model"], found["steps"], found["particles"], found["device"])


class Simulation:
    """A scene that you step yourself. It takes the scene as `run` does, and needs no `steps`.

    `positions`, `velocities` and `spins` are views of the state: they follow each `step`, and what you write
    into them counts from the next call on.
    """

    def __init__(
        self,
        scene: _Scene,
        *,
        settings: Mapping[str, Any] | None = None,
        seed: int = 0,
        device: str = "auto",
        threads: int | None = None,
    ) -> None:
        self._live = _core.LiveSimulation(_scene(scene, settings, seed), _options.context(device, threads))
        self._lock = threading.Lock()
        _warn(self._live.notes())

    def step(self, count: int = 1) -> None:
        """After Ctrl-C, it stands at a whole step. Overflow, or too fast an atom, is a ValueError."""
        with self._lock:
            self._live.step(_options.whole("count", count, 0))

    def observe(self) -> dict[str, float]:
        with self._lock:
            return self._live.observe()

    def rdf(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """r and g(r) of molecular dynamics, at this step."""
        with self._lock:
            reach, values = self._live.rdf()
        return (np.arange(len(values)) + 0.5) * reach / len(values), np.array(values)

    def save(self, path: _Path) -> None:
        """Writes a checkpoint."""
        with self._lock:
            self._live.save(os.fsencode(path))

    def restore(self, path: _Path) -> None:
        """Goes to the step of a checkpoint, which must be of the same scene and seed."""
        _options.require_file(path)
        with self._lock:
            self._live.restore(os.fsencode(path))

    @property
    def device(self) -> str:
        return self._live.device()

    @property
    def steps(self) -> int:
        return self._live.clock()[0]

    @property
    def time(self) -> float:
        return self._live.clock()[1]

    @property
    def positions(self) -> NDArray[np.floating[Any]]:
        """Rows x 3. They are read-only where the camera moves against the particles' frame."""
        return self._view("positions")

    @positions.setter
    def positions(self, values: Any) -> None:
        self.positions[...] = values

    @property
    def velocities(self) -> NDArray[np.floating[Any]]:
        return self._view("velocities")

    @velocities.setter
    def velocities(self, values: Any) -> None:
        self.velocities[...] = values

    @property
    def spins(self) -> NDArray[np.int8]:
        return self._view("spins")

    @spins.setter
    def spins(self, values: Any) -> None:
        self.spins[...] = values

    @property
    def alive(self) -> NDArray[np.bool_]:
        """Which rows hold a particle at this step. An emitter reuses its rows."""
        mask = np.zeros(len(self.positions), bool)
        with self._lock:
            for first, count in self._live.alive():
                mask[first : first + count] = True
        return mask

    @property
    def masses(self) -> NDArray[np.float64] | None:
        """A copy of gravity's."""
        return np.array(masses) if (masses := self._live.masses()) else None

    @property
    def box(self) -> NDArray[np.float64] | None:
        """The sides of molecular dynamics' periodic box."""
        return np.array(sides) if (sides := self._live.box()) else None

    def _view(self, name: str) -> NDArray[Any]:
        with self._lock:
            views = self._live.views()
        if name not in views:
            raise AttributeError(f"this model has no {name}")
        view: NDArray[Any] = views[name]
        if not views["is_state"]:
            view.flags.writeable = False
        return view

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Simulation cannot be pickled or copied; use save and restore")
