"""Interaction nets, written in the language of Inpla."""

import os
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lanewise import _core, _options
from lanewise._pickles import stamp, unstamp

__all__ = ["NetError", "Result", "run"]


class NetError(ValueError):
    """A fault of the program. `output` is what it had printed until then."""

    output: str = ""


@dataclass(frozen=True)
class Result:
    """What a program printed, and how much work that took.

    With `stats=True`: `peak_nodes`; the `rounds` it would take if all active pairs fired at once; and
    `parallelism`, the mean count of active pairs in each span of `rounds_per_span` rounds.
    """

    output: str
    interactions: int
    device: str = field(compare=False)
    peak_nodes: int | None = None
    rounds: int | None = None
    parallelism: list[float] | None = field(default=None, repr=False)
    rounds_per_span: int | None = field(default=None, repr=False)

    def __str__(self) -> str:
        return self.output

    def __getstate__(self) -> dict[str, Any]:
        return stamp(vars(self), 1)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(unstamp(state, 1, self))


def run(
    source: str | os.PathLike[str],
    *,
    constants: Mapping[str, int] | None = None,
    max_memory: int | None = None,
    max_interactions: int | None = None,
    list_items: int = 31,
    stats: bool = False,
    seed: int = 0,
    device: str = "auto",
    threads: int | None = None,
) -> Result:
    """Checks a program and runs it, as `lanewise net run` does. Doubts come as warnings.

    Parameters
    ----------
    source : the program's text, or a `pathlib.Path` of a file in UTF-8
    constants : dict
        Such as {"N": 30}. They win over the program's own `const`.
    max_memory : int
        In bytes; by default half of the machine's.
    max_interactions : int
    list_items : int
        How many items of a list are printed.
    stats : bool
        Measures the parallelism, on one CPU thread and more slowly.
    seed : int
        For `rand`.
    device : "auto", "cpu", "cuda[:N]" or "opencl[:N]"
    threads : int
    """
    if isinstance(source, os.PathLike):
        _options.require_file(source)
        name, text = os.fsencode(source), Path(source).read_bytes()
    elif isinstance(source, str) and not re.fullmatch(r"[^;~]*[./][^;~]*", source):
        name, text = b"the program", source.encode()
    else:
        _options.refuse("source", source, "it must be a program's text, or a file as pathlib.Path")
    if not isinstance(constants, Mapping | None):
        _options.refuse("constants", constants, "it must be a dict such as {'N': 30}")
    found = _core.run_net(
        text,
        name,
        {str(key): _options.whole(key, n, -(2**62), 2**62 - 1) for key, n in (constants or {}).items()},
        0 if max_memory is None else _options.whole("max_memory", max_memory, 2**20, 2**63 - 1),
        None
        if max_interactions is None
        else _options.whole("max_interactions", max_interactions, 0, 2**63 - 1),
        _options.whole("list_items", list_items, 1, 2**63 - 1),
        _options.whole("seed", seed, 0, 2**64 - 1),
        _options.choice("stats", stats, False, True),
        _options.context(device, threads),
    )
    for note in found["notes"]:
        warnings.warn(note, stacklevel=2)
    if found["error"] is not None:
        error = NetError(found["error"])
        error.output = found["output"]
        raise error
    return Result(found["output"], found["interactions"], found["device"], *(found["statistics"] or ()))
