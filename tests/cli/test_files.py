"""Formats in and out, against NumPy and pandas."""

import gzip
import json
import struct
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

GARDEN = "examples/garden.csv"


def ranges(lanewise, path):
    return [(c["min"], c["max"], c["mean"]) for c in lanewise.json("inspect", path)["columns"]]


def ranges_of(array):
    return [
        (c.min(), c.max(), pytest.approx(c.mean())) for c in array.reshape(len(array), -1).T.astype(float)
    ]


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    "dtype", ["?", "u1", "i1", "<u2", ">i2", "<u4", "<i4", ">u8", "<i8", "<f2", "<f4", ">f4", "<f8", "g"]
)
def test_npy_of_any_type_and_order(lanewise, dtype, order):
    values = (
        np.random.default_rng(0).integers(0 if "u" in dtype else -99, 99, (7, 3)).astype(dtype, order=order)
    )
    np.save("a.npy", values)
    assert ranges(lanewise, "a.npy") == ranges_of(values)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("shape", [(5,), (5, 2, 3), (5, 2, 3, 4)])
def test_npy_of_any_shape_and_version(lanewise, shape, version):
    values = np.asfortranarray(np.random.default_rng(0).normal(size=shape))
    with open("a.npy", "wb") as file:
        np.lib.format.write_array(file, values, version)
    assert ranges(lanewise, "a.npy") == ranges_of(values)


@pytest.mark.parametrize(
    ("code", "dtype"), [(8, "u1"), (9, "i1"), (11, ">i2"), (12, ">i4"), (13, ">f4"), (14, ">f8")]
)
def test_gzipped_idx(lanewise, code, dtype):
    values = np.random.default_rng(0).integers(0, 99, (6, 2, 2)).astype(dtype)
    Path("a.gz").write_bytes(gzip.compress(struct.pack(">4B3I", 0, 0, code, 3, 6, 2, 2) + values.tobytes()))
    assert ranges(lanewise, "a.gz") == ranges_of(values)


def test_inspect_agrees_with_pandas(lanewise):
    frame, report = pd.read_csv(GARDEN), lanewise.json("inspect", GARDEN, "-o", "report.json")
    timeless = {key: value for key, value in report.items() if key not in ("seconds", "stages")}
    assert json.loads(Path("report.json").read_text()) == timeless
    assert report["rows"] == len(frame)
    assert [(c["name"], c["missing"]) for c in report["columns"]] == list(frame.isna().sum().items())
    means = {c["name"]: c["mean"] for c in report["columns"] if c["type"] == "number"}
    assert means == pytest.approx(frame.mean(numeric_only=True).to_dict())


def test_gzip_stdin_and_encodings_give_the_same_table(lanewise):
    text = Path(GARDEN).read_text().replace("kind", "espèce")
    plain = text.encode()
    wanted = lanewise.json("inspect", "-", input=plain)["columns"]
    assert wanted[1]["name"] == "espèce"
    for content, options in [
        (gzip.compress(plain[:999]) + gzip.compress(plain[999:]), []),
        (text.encode("utf-8-sig"), []),
        (text.encode("utf-16"), ["--encoding", "UTF-16"]),
        (text.encode("cp1252"), ["--encoding", "windows-1252"]),
    ]:
        Path("t").write_bytes(content)
        assert lanewise.json("inspect", "t", *options)["columns"] == wanted


def test_outputs_agree_across_formats(lanewise):
    for ending in ("csv", "npy"):
        lanewise("tsne", GARDEN, "-o", f"xy.{ending}", "--iterations", 50)
        lanewise("kmeans", GARDEN, "-k", 3, "-o", f"k.{ending}")
    assert np.array_equal(pd.read_csv("xy.csv")[["x", "y"]].to_numpy(np.float32), np.load("xy.npy"))
    assert np.array_equal(pd.read_csv("k.csv")["cluster"], np.load("k.npy"))


def test_the_table_output_keeps_the_rows_and_disarms_formulas(lanewise):
    frame = pd.read_csv(GARDEN).assign(note='say "hi",\nthen go', x=-1.5)
    frame.loc[0, "note"] = "=1+1"
    frame.to_csv("in.csv", index=False)
    lanewise("map", "in.csv", "--table", "out.csv")
    written = pd.read_csv("out.csv")
    assert list(written) == [*frame, "x_", "y", "cluster"]
    frame.loc[0, "note"] = "'=1+1"
    pd.testing.assert_frame_equal(written[list(frame)], frame)


@pytest.mark.parametrize(("ending", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_written_text_stays_text_and_numbers_stay_numbers(lanewise, ending, delimiter):
    words = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\uff1d2+2", "plain"]
    frame = pd.DataFrame({"=name": words * 10, "-x": -np.arange(60) % 6 - 7.5, "sign": [-1, 1] * 30})
    frame.assign(note=[f" =A{row}" for row in range(60)]).to_csv("in.csv", index=False, quoting=1)
    disarmed = [word if word == "plain" else "'" + word for word in words] * 10

    def written(*command):
        lanewise(*command, f"out.{ending}")
        return pd.read_csv(f"out.{ending}", sep=delimiter)

    rows = written("map", "in.csv", "--table")
    assert list(rows["'=name"]) == disarmed
    assert list(rows["'-x"]) == list(frame["-x"])
    assert rows["note"][0] == "' =A0"
    for label, wanted in [("=name", disarmed), ("sign", list(frame["sign"]))]:
        lanewise("tree", "fit", "in.csv", "--label", label, "-o", "model.json")
        assert list(written("tree", "predict", "model.json", "in.csv", "-o")["prediction"]) == wanted


PANDAS_WAYS = {
    "German": lambda frame: frame.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": lambda frame: frame.to_csv(index=False, decimal=","),
    "SPSS's blanks": lambda frame: frame.to_csv(index=False, na_rep=" "),
    "MySQL": lambda frame: frame.to_csv(index=False, sep="\t", na_rep="\\N"),
    "printed": lambda frame: frame.to_string(index=False, na_rep=""),
}


@pytest.mark.parametrize("way", PANDAS_WAYS)
def test_what_pandas_writes_gives_the_same_table(lanewise, way):
    frame = pd.read_csv(GARDEN).rename(columns={"soil_ph": "soil pH"}).replace("fern", "tree fern")
    frame.to_csv("plain.csv", index=False)
    Path("other").write_text(PANDAS_WAYS[way](frame))
    assert lanewise.json("inspect", "other")["columns"] == lanewise.json("inspect", "plain.csv")["columns"]


def test_labels_from_a_file_with_or_without_a_header(lanewise):
    kinds = pd.read_csv(GARDEN)["kind"]
    np.save("l.npy", kinds.factorize()[0])
    kinds.to_csv("named.csv", index=False)
    (kinds + ", potted").to_csv("bare.csv", index=False, header=False)
    options = ["--ignore", "kind,bed", "--scale", "auto", "-k", 4]
    for path in ("l.npy", "named.csv", "bare.csv"):
        report = lanewise.json("kmeans", GARDEN, "--labels", path, *options)
        assert (
            report["adjusted_rand"]
            == lanewise.json("kmeans", GARDEN, "--label", "kind", *options)["adjusted_rand"]
            > 0.9
        )


def test_labels_and_centres_can_come_through_a_pipe(lanewise):
    Path("t.csv").write_text("2019,2020,2021,2022\n0,0,5,1\n0,1,5,0\n9,9,2,7\n9,8,1,7\n")
    report = lanewise.json("kmeans", "t.csv", "-k", 2, "--labels", "-", input=b"kind\na\na\nb\nb\n")
    assert report["adjusted_rand"] == 1
    assert lanewise.json("kmeans", "t.csv", "--init", "-", input=b"2019,2020,2021,2022\n0,0,5,0\n")["k"] == 1


def test_a_label_with_many_numbers_is_scored_on_its_values(lanewise):
    rows = [f"{100 * (i // 3) + i % 3},{i // 3}" for i in range(360)]
    Path("t.csv").write_text("x,group\n" + "\n".join(rows))
    for command in ("kmeans", "map"):
        assert (
            lanewise.json(command, "t.csv", "-k", 120, "--label", "group", "--keep", "x")["adjusted_rand"]
            == 1
        )
