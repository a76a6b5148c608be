import json
import struct
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.linalg

HADAMARD = scipy.linalg.hadamard(32, float)
LAYER = "examples/hadamard.safetensors"
ROWS = np.random.default_rng(0).normal(size=(6, 32))


@pytest.mark.parametrize("kind", ["butterfly", "monarch"])
def test_fit_and_apply_give_the_dense_product(lanewise, kind):
    np.save("W.npy", scipy.linalg.hadamard(256, np.float32)[:200])
    np.save("X.npy", np.random.default_rng(0).normal(size=(9, 256)).astype(np.float32))
    fit = lanewise.json("butterfly", "fit", "W.npy", "-o", "W.safetensors", "--kind", kind)
    assert fit["relative_error"] < 1e-6 and fit["worth_it"] and fit["low_rank"]["relative_error"] > 0.9
    assert fit["parameters"] == {"butterfly": 2 * 256 * 8, "monarch": 256 * (16 + 13)}[kind]
    assert "apply" in lanewise.json("butterfly", "apply", "W.safetensors", "X.npy", "-o", "Y.npy")["stages"]
    assert np.load("Y.npy").dtype == np.float32
    assert np.load("Y.npy") == pytest.approx(np.load("X.npy") @ np.load("W.npy").T, abs=1e-4)


def test_a_gaussian_matrix_is_not_worth_it(lanewise):
    np.save("W.npy", np.random.default_rng(0).normal(size=(128, 128)))
    done = lanewise("butterfly", "fit", "W.npy")
    assert "Not worth it" in done.stderr and "rank 7" in done.stdout
    assert lanewise.json("butterfly", "fit", "W.npy")["relative_error"] > 0.9


@pytest.mark.parametrize(
    "write",
    [
        lambda: np.savetxt("rows.csv", ROWS, delimiter=","),
        lambda: np.savetxt("rows.txt", ROWS),
        lambda: np.savetxt("rows.txt", ROWS, header="some rows"),
        lambda: pd.DataFrame(ROWS).to_csv("rows.csv"),
        lambda: pd.DataFrame(ROWS).to_csv("rows.csv", index=False),
        lambda: pd.DataFrame(ROWS, list("abcdef")).add_prefix("x").to_csv("rows.csv", sep=";", decimal=","),
        lambda: np.save("rows.npy", np.asfortranarray(ROWS)),
        lambda: np.save("rows.npy", ROWS.astype(">f8")),
    ],
)
def test_rows_as_people_save_them(lanewise, write):
    write()
    lanewise("butterfly", "apply", LAYER, next(Path().glob("rows.*")), "-o", "out.csv")
    assert pd.read_csv("out.csv").to_numpy() == pytest.approx(ROWS @ HADAMARD.T, abs=1e-6)


@pytest.mark.parametrize("rows", [ROWS[0], ROWS.reshape(2, 3, 32), np.asfortranarray(ROWS.reshape(2, 3, 32))])
def test_leading_axes_are_kept(lanewise, rows):
    np.save("rows.npy", rows)
    lanewise("butterfly", "apply", LAYER, "rows.npy")
    assert np.load("outputs.npy") == pytest.approx(rows @ HADAMARD.T)


def test_a_device_gives_the_same(lanewise):
    np.save("rows.npy", ROWS)
    assert (
        lanewise.json("butterfly", "apply", LAYER, "rows.npy", "--device", "opencl")["device"] == "opencl:0"
    )
    assert np.load("outputs.npy") == pytest.approx(ROWS @ HADAMARD.T, abs=1e-5)


def refusal(lanewise, *arguments):
    Path("outputs.npy").write_text("kept")
    message = lanewise("butterfly", *arguments, status=2).stderr
    assert Path("outputs.npy").read_text() == "kept" and not Path("layer.safetensors").exists()
    return message


def test_bad_numbers_name_their_cause(lanewise):
    np.save("columns.npy", ROWS.T)
    assert "transpose the rows" in refusal(lanewise, "apply", LAYER, "columns.npy")
    np.save("gap.npy", np.where(np.arange(6)[:, None] == 4, np.nan, ROWS))
    assert "row 5" in refusal(lanewise, "fit", "gap.npy")
    np.save("cube.npy", np.ones((4, 4, 4)))
    assert "two axes" in refusal(lanewise, "fit", "cube.npy")
    Path("typo.csv").write_text("1,2,3\n4..1,5,6\n7,8,9\n")
    assert "'4..1'" in refusal(lanewise, "fit", "typo.csv")
    assert "numpy.save" in refusal(lanewise, "fit", LAYER)
    assert "not a safetensors file" in refusal(lanewise, "apply", "gap.npy", LAYER)


def rewritten(metadata=None, levels=None, data=lambda values: values):
    stored = Path(LAYER).read_bytes()
    end = 8 + struct.unpack("<Q", stored[:8])[0]
    header = json.loads(stored[8:end])
    header["__metadata__"].update(metadata or {})
    header["levels"].update(levels or {})
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data(stored[end:])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda: rewritten({"lanewise_butterfly": "2", "kind": "new"}), "version 2"),
        (lambda: rewritten({"inputs": "64"}), "needs a tensor 'levels' of 1 x 6 x 2 x 64"),
        (lambda: rewritten({"inputs": str(2**20), "outputs": str(2**20)}), "needs a tensor"),
        (lambda: rewritten({"inputs": str(2**63)}), "from 1 to"),
        (lambda: rewritten({"rank": "-1"}), "not a whole number"),
        (lambda: rewritten(levels={"dtype": "F16"}), "F32"),
        (lambda: rewritten(levels={"data_offsets": [0, 2**60]}), "cut off"),
        (lambda: rewritten(levels={"shape": [-1]}), "header is damaged"),
        (lambda: rewritten(data=lambda values: values[:-1]), "cut off"),
        (lambda: rewritten(data=lambda values: b"\xff" * 8 + values[8:]), "weight 1 of 'levels' is NaN"),
        (lambda: rewritten(data=lambda values: bytes(8) + values[8:]), "checksum"),
        (lambda: rewritten({"descending": "1"}), "checksum"),
        (lambda: rewritten({"outputs": "30"}), "checksum"),
        (lambda: struct.pack("<Q", 2**62) + b"{}", "cut off"),
        (lambda: struct.pack("<Q", 2) + b"{}", "not a layer that lanewise saved"),
        (lambda: struct.pack("<Q", 400_006) + b'{"a":' + b"[" * 200_000 + b"]" * 200_000 + b"}", "damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(lanewise, damage, message):
    Path("bad.safetensors").write_bytes(damage())
    found = refusal(lanewise, "apply", "bad.safetensors", "examples/hadamard.csv")
    assert "bad.safetensors: " in found and message in found


def plan(lanewise, kind, side, batch):
    return lanewise.json("butterfly", "plan", "--kind", kind, "--inputs", side, "--batch", batch)


def test_the_plan_is_labelled_and_obeys_the_data_sheets(lanewise):
    text = lanewise("butterfly", "plan").stdout
    assert "Every figure is modelled" in text and "unvalidated" in text
    found = plan(lanewise, "dense", 2048, 2048)
    ipu, flops = found["ipu"], 2 * 2048**3
    assert (found["modelled"], found["validated"], ipu["fits"]) == (True, False, True)
    assert ipu["seconds"] == pytest.approx(
        sum(ipu[f"{p}_seconds"] for p in ("compute", "exchange", "barrier"))
    )
    assert 0.9 * 62.4e12 < flops / ipu["compute_seconds"] < 62.42e12
    assert 3 * 4 * 2048**2 / 1472 < ipu["tile_bytes"] <= ipu["tile_capacity_bytes"] == 624 * 1024
    assert found["gpu"]["seconds"] == pytest.approx(flops / 10.3e12)


def test_a_butterfly_fits_where_a_dense_layer_does_not(lanewise):
    dense, butterfly = (plan(lanewise, kind, 16384, 256) for kind in ("dense", "butterfly"))
    assert (dense["ipu"]["fits"], dense["ipu"]["seconds"], butterfly["ipu"]["fits"]) == (False, None, True)
    assert butterfly["gpu"]["seconds"] == pytest.approx(4 * 16384 * (2 * 14 + 2 * 256) / 933e9)
    assert not plan(lanewise, "butterfly", 16384, 16384)["ipu"]["fits"]
