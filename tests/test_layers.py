"""Includes point one way, parts never include each other, and public headers need no other library."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LAYERS = {
    "base": 0,
    "simd": 1,
    "fpga": 1,
    "gpu": 1.5,
    "io": 2,
    "blocks": 3,
    "page": 3,
    "figure": 3,
    "tsne": 4,
    "kmeans": 4,
    "tree": 4,
    "align": 4,
    "nets": 4,
    "butterfly": 4,
    "sim": 4,
    "npb": 4,
    "probe": 4,
    "graph": 5,
    "map": 5,
    "compare": 5,
    "cli": 6,
    "python": 7,
    "mpi": 7,
}
PUBLIC_HEADERS = {"context": "base", "matrix": "base", "table": "io", "sequence": "io", "devices": "base"}


def test_includes_point_down():
    checked = 0
    for source in ROOT.glob("src/**/*.[ch]*"):
        layer = source.relative_to(ROOT).parts[1]
        for folder, name in re.findall(r'#include "(?!embedded)(\w+)/(\w+)', source.read_text()):
            used = PUBLIC_HEADERS.get(name, name) if folder == "lanewise" else folder
            assert used == layer or LAYERS[used] < LAYERS[layer], source
            checked += 1
    assert checked > 100


def test_public_headers_stand_alone():
    includes = [
        name
        for header in ROOT.glob("include/lanewise/*")
        for name in re.findall(r"#include (.*)", header.read_text())
    ]
    assert includes
    assert [name for name in includes if not re.fullmatch(r'<\w+>|"lanewise/\w+\.hpp"', name)] == []
