"""What the package says that it has is what it has."""

import ast
import inspect
import re
from pathlib import Path

import lanewise
from lanewise import _core


def test_every_public_name_loads_and_is_documented():
    manual = (Path(__file__).resolve().parents[2] / "docs" / "python.md").read_text()
    assert sorted(lanewise.__all__) == sorted(lanewise._MODULES.keys() - {"torch"})
    for name in lanewise.__all__:
        assert inspect.getdoc(getattr(lanewise, name)) and name in manual, name


def test_the_stub_has_the_extensions_functions_and_their_arguments():
    stub = ast.parse(Path(_core.__file__).with_name("_core.pyi").read_text())
    declared = {
        node.name: [argument.arg for argument in node.args.args + node.args.kwonlyargs]
        for node in stub.body
        if isinstance(node, ast.FunctionDef)
    }
    bound = {
        name: re.findall(r"(\w+): ", value.__nb_signature__[0][0])
        for name, value in vars(_core).items()
        if hasattr(value, "__nb_signature__")
    }
    assert bound and declared == bound


def test_each_device_is_usable_or_says_why():
    cpu, *others = lanewise.devices()
    assert (cpu.id, cpu.kind, cpu.problem) == ("cpu", "cpu", "") and cpu.memory_bytes > 0
    assert {device.id.partition(":")[0] for device in others} == {"cuda", "opencl", "fpga-sim"}
    assert all(device.problem or device.name for device in others)
