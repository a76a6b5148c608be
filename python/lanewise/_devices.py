"""What this machine can run on."""

from dataclasses import dataclass

from lanewise import _core


@dataclass(frozen=True)
class Device:
    """`id` is what `device=` takes. `problem` is empty if it is usable, and else says why it is not."""

    __module__ = "lanewise"

    id: str
    name: str
    kind: str
    memory_bytes: int
    problem: str


def devices() -> list[Device]:
    """The CPU, then each CUDA and OpenCL device. A driver with no device has one entry, which says why."""
    return [Device(*fields) for fields in _core.devices()]
