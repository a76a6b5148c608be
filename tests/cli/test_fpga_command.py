"""--device fpga-sim against the CPU: the real drivers on the simulated cores."""

import os
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sequences import QUERY, SUBJECTS, fasta, real_proteins
from sklearn import datasets

SIMULATOR = ("--device", "fpga-sim")
ROUTED_CELLS = 240


@pytest.fixture
def cores(root):
    def environment(variant="routed", stalls=None):
        folder = {} if variant == "routed" else {"CORES": root / "build/release/tests/fpga" / variant}
        settings = folder | ({} if stalls is None else {"STALLS": stalls})
        return os.environ | {f"LANEWISE_FPGA_{name}": str(value) for name, value in settings.items()}

    return environment


def same_tree(lanewise, environment, table, *options):
    command = ["tree", "fit", table, "--criterion", "gini", *options]
    assert "cycles" not in lanewise.json(*command, "--device", "cpu", "-o", "cpu.json")
    report = lanewise.json(*command, *SIMULATOR, "-o", "core.json", env=environment)
    assert Path("core.json").read_text() == Path("cpu.json").read_text()
    assert report["device"] == "fpga-sim" and report["cycles"] > 0
    return report


def same_pairs(lanewise, environment, *arguments):
    """The plot holds the histogram of each pair's shuffles."""
    cpu = lanewise.json("align", *arguments, "--device", "cpu", "--plot", "cpu.svg")
    report = lanewise.json("align", *arguments, *SIMULATOR, "--plot", "core.svg", env=environment)
    assert report["pairs"] == cpu["pairs"] and report["device"] == "fpga-sim"
    assert Path("core.svg").read_text() == Path("cpu.svg").read_text()
    return report


@pytest.mark.parametrize("load", [datasets.load_digits, datasets.load_breast_cancer, datasets.load_wine])
def test_the_tree_of_real_data_is_the_cpus(lanewise, cores, load):
    load(as_frame=True).frame.to_csv("t.csv", index=False)
    assert same_tree(lanewise, cores(), "t.csv", "--label", "target")["nodes"] > 20


@pytest.mark.parametrize("variant", ["routed", "small", "wide", "netlist"])
def test_trees_with_gaps_ties_and_categories_are_the_cpus_under_stalls(lanewise, cores, variant):
    for seed in range(4 if variant == "netlist" else 12):
        draw = np.random.default_rng(seed)
        rows, columns = draw.integers(30, 250), draw.integers(2, 5 if variant == "netlist" else 20)
        table = pd.DataFrame(draw.integers(0, draw.choice([2, 5, 1000]), (rows, columns)) / 2).add_prefix("c")
        table = table.assign(twin=-table["c0"], kind=draw.choice(list("pqr"), rows))
        table["y"] = draw.choice(list("abcd")[: draw.integers(2, 5)], rows)
        table["counts"] = (draw.random(rows) < 0.9).astype(int)
        gaps = (draw.random(table.shape) < seed % 2 * 0.2) & (table.columns != "counts")
        table.mask(gaps).to_csv("t.csv", index=False)
        options = [[], ["--min-leaf", 4], ["--max-leaves", 9, "--weights", "counts"]][seed % 3]
        same_tree(lanewise, cores(variant, seed), "t.csv", "--label", "y", *options)


def test_sixteen_units_take_a_million_records_of_ten_classes_at_one_a_cycle(lanewise, cores):
    rows = np.random.default_rng(0).random((1_000_000, 17), np.float32)
    rows[:, 0] = np.floor(9 * rows[:, 16] + rows[:, 0])
    np.save("t.npy", rows)
    report = same_tree(lanewise, cores("wide"), "t.npy", "--label", "column_1", "--max-depth", 1)
    assert report["nodes"] == 3 and 1_000_000 < report["cycles"] < 1_000_200


def test_an_exact_tie_in_a_large_node_goes_to_the_first_column(lanewise, cores):
    totals, lefts = [133338, 466683], ([0, 66669], [66669, 133338])
    columns = [
        np.concatenate([np.arange(t) >= n for t, n in zip(totals, left, strict=True)]) for left in lefts
    ]
    np.save("t.npy", np.column_stack([np.repeat([0, 1], totals), *columns]).astype(np.uint8))
    report = same_tree(lanewise, cores(), "t.npy", "--label", "column_1", "--max-depth", 1)
    assert report["importances"][0] == {"column": "column_2", "importance": 1}


def test_real_proteins_get_the_cpus_results_and_keep_the_cells_busy(lanewise, cores):
    """The steady state: these lengths nearly fill the last pass."""
    proteins = [letters for letters in real_proteins().values() if 280 < len(letters) < 288]
    query, subject = proteins[:2]
    report = same_pairs(lanewise, cores(), fasta("a", query), fasta("b", subject))
    assert 1000 * len(query) * len(subject) / (report["cycles"] * ROUTED_CELLS) > 0.9


@pytest.mark.parametrize("variant", ["routed", "small", "wide", "netlist"])
def test_any_scoring_gets_the_cpus_results_under_stalls(lanewise, cores, variant):
    settings = [
        ("ACDEFGHIKLMNPQRSTVWY", []),
        ("ACDEFGHIKLMNPQRSTVWYBZX", ["--matrix", "PAM250", "--gap-open", 0, "--window", 10]),
        ("ACGT", ["--dinucleotide"]),
        ("ACGTN", ["--match", 100, "--mismatch", -90, "--gap-open", 20, "--gap-extend", 200]),
        ("ACGT", ["--match", 20, "--mismatch", -40, "--gap-open", 9000]),
    ]
    longest = 14 if variant == "netlist" else 70
    for seed, (letters, options) in enumerate(settings):
        draw = random.Random(seed)
        a, b, c = ("".join(draw.choices(letters, k=draw.randint(longest // 2, longest))) for _ in range(3))
        files = fasta("a", a), fasta("b", b, c, b[0])
        report = same_pairs(lanewise, cores(variant, seed), *files, "--shuffles", 65 + 30 * seed, *options)
        if seed == 3:
            assert any("overflowed" in note for note in report["notes"]) == (variant != "wide")


def test_stalls_cost_cycles(lanewise, cores):
    command = ["tree", "fit", "examples/garden.csv", "--label", "kind", *SIMULATOR]
    free, stalled = (lanewise.json(*command, env=cores(stalls=seed))["cycles"] for seed in (None, 1))
    assert stalled > 1.3 * free


@pytest.mark.parametrize(
    ("classes", "rows", "options", "limit"),
    [
        (5, 100, [], "at most 4 classes, and there are 5"),
        (2, 256, [], "at most 255 rows, and there are 256"),
        (2, 100, ["--criterion", "entropy"], "only Gini impurity, not entropy"),
        (2, 100, ["--criterion", "squared-error"], "only Gini impurity, not the squared error"),
        (2, 100, ["--weights", "x"], "no weights but 0 and 1"),
    ],
)
def test_a_tree_beyond_the_core_is_refused(lanewise, cores, classes, rows, options, limit):
    table = pd.DataFrame({"x": np.arange(rows) % 7, "z": np.arange(rows) % 9, "y": np.arange(rows) % classes})
    table.to_csv("t.csv", index=False)
    done = lanewise(
        "tree", "fit", "t.csv", "--label", "y", *options, *SIMULATOR, env=cores("small"), status=2
    )
    assert limit in done.stderr and not Path("model.json").exists()


def test_only_a_subjects_length_is_limited(lanewise, cores):
    letters = "".join(real_proteins().values())
    query = fasta("a", letters[:300])
    same_pairs(lanewise, cores("small"), query, fasta("b", letters[300:427]), "--shuffles", 20)
    done = lanewise("align", query, fasta("b", letters[300:428]), *SIMULATOR, env=cores("small"), status=2)
    assert "at most 127 letters, and this has 128" in done.stderr


def test_other_jobs_and_missing_cores_are_errors(lanewise, cores):
    assert "fpga-sim" in [device["id"] for device in lanewise.json("devices")["devices"]]
    done = lanewise("kmeans", "examples/garden.csv", "-k", 2, *SIMULATOR, status=2)
    assert "only `tree fit` and `align`" in done.stderr
    done = lanewise("align", QUERY, SUBJECTS, *SIMULATOR, env=cores("absent"), status=2)
    assert "./dev build" in done.stderr
