"""What programs may rely on. The lists in released/ only ever grow; LANEWISE_RECORD=1 adds what is new."""

import ast
import os
import re
from pathlib import Path

from commands import NAMES, ROOT, example_of, options_of

import lanewise as package

STAGES = ("read", "neighbors", "attraction", "repulsion", "apply")


def hold(name, present):
    path = ROOT / "tests/cli/released" / name
    released = path.read_text().splitlines()
    assert [line for line in released if line not in present] == [], "these are released, and must stay"
    if os.environ.get("LANEWISE_RECORD"):
        path.write_text("".join(f"{line}\n" for line in dict.fromkeys(present)))
        return
    assert [line for line in present if line not in released] == [], "these are new; record them"


def test_the_options():
    lines = [
        f"{name} {option} {word}".rstrip()
        for name in NAMES
        for option, words in options_of(name).items()
        for word in ("", *words)
    ]
    hold("options.txt", lines)


def key_paths(value, prefix):
    if isinstance(value, list):
        for item in value:
            yield from key_paths(item, prefix + "[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            if prefix.endswith(".stages") and key not in STAGES:
                continue
            yield f"{prefix}.{key}"
            # What these hold depends on the machine, or is named by the data.
            if key not in ("unusable", "explanations") and f"{prefix}.{key}" != "probe: .caches":
                yield from key_paths(item, f"{prefix}.{key}")


def test_the_json_keys(lanewise):
    runs = [(name, example_of(name)) for name in NAMES if name not in ("completions", "manual", "net repl")]
    garden, query = ["examples/garden.csv", "--label", "kind"], "examples/query.fa"
    runs += [
        ("kmeans", ["kmeans", *garden]),
        ("map", ["map", *garden]),
        (
            "tsne",
            ["tsne", *garden, "--onto", "xy.csv", "--reference", garden[0], "--scale", "auto", "-o", "b.csv"],
        ),
        ("tree fit", ["tree", "fit", garden[0], "--label", "height_cm", "-o", "amounts.json"]),
        ("tree predict", ["tree", "predict", "amounts.json", garden[0]]),
        ("align", ["align", query, query, "--shuffles", 2, "--device", "fpga-sim"]),
        ("inspect", ["inspect", garden[0], "--profile"]),
        ("inspect", ["inspect", "rows.libsvm"]),
        ("tree show", ["tree", "show", "amounts.json"]),
    ]
    runs += [
        ("sim", ["sim", f"examples/scenes/{scene}.toml", "--set", "steps=2"])
        for scene in ("fountain", "lj-melt", "ising")
    ]
    Path("rows.libsvm").write_text("1 1:2 3:4\n0 2:1\n")
    paths = {path for name, words in runs for path in key_paths(lanewise.json(*words), f"{name}: ")}
    hold("json_keys.txt", sorted(paths))


def parameters(arguments):
    """Each with its default and, unless it is only taken by name, its place."""
    placed = arguments.posonlyargs + arguments.args
    defaults = [None] * (len(placed) - len(arguments.defaults)) + arguments.defaults + arguments.kw_defaults
    names = [f"#{i} {own.arg}" for i, own in enumerate(placed)] + [own.arg for own in arguments.kwonlyargs]
    for name, default in zip(names, defaults, strict=True):
        yield name if default is None else f"{name}={ast.unparse(default)}"
    yield from (stars + own.arg for stars, own in [("*", arguments.vararg), ("**", arguments.kwarg)] if own)


def members(node, prefix, classes):
    if isinstance(node, ast.FunctionDef):
        yield f"{prefix}()"
        yield from (f"{prefix}({parameter})" for parameter in parameters(node.args))
    elif isinstance(node, ast.ClassDef):
        yield prefix
        for base in node.bases:
            yield from members(classes.get(ast.unparse(base)), prefix, classes)
        for inner in node.body:
            name = getattr(inner, "name", None) or getattr(getattr(inner, "target", None), "id", "_")
            if not name.startswith("_") or name == "__init__":
                yield from members(inner, f"{prefix}.{name}", classes)
    elif isinstance(node, ast.AnnAssign):
        yield prefix


def test_the_python_names():
    """From the sources, as PyTorch has an environment of its own."""
    modules = {
        path.stem: ast.parse(path.read_text()).body for path in (ROOT / "python/lanewise").glob("*.py")
    }
    defined = {
        module: {node.name: node for node in body if isinstance(node, ast.ClassDef | ast.FunctionDef)}
        for module, body in modules.items()
    }
    classes = {name: node for own in defined.values() for name, node in own.items()}
    public = {name: defined.get(module, {}).get(name) for name, module in package._MODULES.items()}
    for module in ("nets", "sim", "torch"):
        public |= {f"{module}.{name}": node for name, node in defined[module].items() if name[0] != "_"}
    hold(
        "python.txt",
        sorted({line for name, node in public.items() for line in (name, *members(node, name, classes))}),
    )


def declarations(header):
    """With their scopes and, as aggregates are filled in order, their places there."""
    text = re.sub(r"//.*|#.*|\{\}", "", header.read_text())
    scopes, places = [], [0]
    for statement, end in re.findall(r"([^;{}]*)([;{}])", re.sub(r"(?s)private:.*?(?=\n\};)", "", text)):
        words = " ".join(statement.split()).removeprefix("public: ").removesuffix(" =")
        inside = scopes[-1] if scopes else ""
        if words and inside.startswith(("struct", "class", "enum", "namespace")):
            for part in words.split(", ") if inside.startswith("enum") else [words]:
                places[-1] += 1
                owner = (
                    [] if inside.startswith("namespace") else [inside.partition(" :")[0], f"#{places[-1]}"]
                )
                yield " ".join([header.name, *owner, part])
        if end == "{":
            scopes.append(words), places.append(0)
        elif end == "}":
            scopes.pop(), places.pop()


def test_the_cpp_names():
    hold(
        "cpp.txt",
        [line for header in sorted((ROOT / "include/lanewise").iterdir()) for line in declarations(header)],
    )
