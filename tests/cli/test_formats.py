"""Formats other than delimited text, each written by the library that people use for it."""

import csv
import gzip
import io
from pathlib import Path

import numpy as np
import pytest
from scipy import io as scipy_io
from scipy import sparse
from sklearn.datasets import dump_svmlight_file


def counts(rows=90, columns=60, seed=0):
    """Three kinds of cell, each with genes of its own, and sequenced to very different depths."""
    random = np.random.default_rng(seed)
    kinds = np.arange(rows) % 3
    rates = np.where(np.arange(columns) % 12 == kinds[:, None], 1.0, 0.02) * 600 / columns
    return random.poisson(rates * random.uniform(0.3, 3, (rows, 1))), kinds


def cells(lanewise, *arguments):
    """The table as `map --table` writes it back."""
    lanewise("map", *arguments, "-k", 1, "--iterations", 1, "--table", "back.csv")
    return [row[:-3] for row in csv.reader(io.StringIO(Path("back.csv").read_text()))]


def numbers(rows):
    return np.array(rows, float)


def write_tenx(folder, matrix, prefix="", genes="features.tsv", packed=True):
    folder.mkdir()
    market = io.BytesIO()
    scipy_io.mmwrite(market, sparse.coo_array(matrix.T), comment="metadata")
    files = {
        "matrix.mtx": market.getvalue(),
        genes: "".join(f"E{g}\tgene{g}\tGene Expression\n" for g in range(matrix.shape[1])).encode(),
        "barcodes.tsv": "".join(f"ACGT-{c}\n" for c in range(len(matrix))).encode(),
    }
    for name, content in files.items():
        path = folder / (prefix + name + (".gz" if packed else ""))
        path.write_bytes(gzip.compress(content) if packed else content)


@pytest.mark.parametrize("listed", [True, False])
@pytest.mark.parametrize("symmetry", ["general", "symmetric", "skew-symmetric"])
def test_matrix_market_gives_scipys_cells(lanewise, listed, symmetry):
    random = np.random.default_rng(1)
    matrix = random.normal(size=(9, 9)) * (random.random((9, 9)) < 0.4)
    matrix += {"general": 0, "symmetric": 1, "skew-symmetric": -1}[symmetry] * matrix.T
    scipy_io.mmwrite("m.mtx", sparse.coo_array(matrix) if listed else matrix, symmetry=symmetry)
    np.testing.assert_array_equal(numbers(cells(lanewise, "m.mtx")[1:]), matrix)
    np.testing.assert_array_equal(numbers(cells(lanewise, "m.mtx", "--transpose")[1:]), matrix.T)


def test_a_typed_matrix_market_file(lanewise):
    Path("m.txt").write_bytes(
        b"\xef\xbb\xbf%%matrixmarket MATRIX coordinate Pattern general\r\n%\r\n\r\n"
        b"3  2\t4\r\n3 1\r\n1 2\r\n3 1\r\n 2 2"
    )
    assert cells(lanewise, "m.txt")[1:] == [["0", "1"], ["0", "1"], ["2", "0"]]


@pytest.mark.parametrize("options", [{}, {"prefix": "GSM1_", "genes": "genes.tsv", "packed": False}])
def test_a_10x_folder_has_a_row_for_each_cell(lanewise, options):
    matrix, kinds = counts()
    write_tenx(Path("cells"), matrix, **options)
    header, *rows = cells(lanewise, "cells/")
    assert header == [*(f"gene{g}" for g in range(60)), "barcode"]
    assert [row[-1] for row in rows] == [f"ACGT-{c}" for c in range(90)]
    np.testing.assert_array_equal(numbers([row[:-1] for row in rows]), matrix)
    assert cells(lanewise, next(Path("cells").glob("*mtx*")), "--transpose") == [header, *rows]

    seen = lanewise.json("inspect", "cells")
    assert (len(seen["columns"]), [column["name"] for column in seen["annotations"]]) == (60, ["barcode"])
    np.savetxt("kinds.txt", kinds, "%d")
    assert lanewise.json("map", "cells", "--labels", "kinds.txt", "-k", 3)["adjusted_rand"] == 1


@pytest.mark.parametrize("zero_based", [True, False])
def test_libsvm_gives_scikit_learns_cells(lanewise, zero_based):
    matrix, kinds = counts(30, 24)
    dump_svmlight_file(matrix / 8, kinds - 1, "t.svm", zero_based=zero_based, comment="made for a test")
    header, *rows = cells(lanewise, "t.svm")
    assert header[-1] == "label"
    np.testing.assert_array_equal(numbers(rows), np.c_[matrix / 8, kinds - 1])


def test_times_of_day_are_not_libsvm(lanewise):
    Path("shifts").write_text("1\t8:10\t16:20\n2\t9:11\t17:21\n3\t8:12\t16:22\n")
    assert len(lanewise.json("inspect", "shifts")["columns"]) == 3


def test_libsvm_files_of_different_widths_match(lanewise):
    Path("train.svm").write_text("+1 1:1 9:2\n-1 2:1 3:1\n+1 1:2 9:1\n-1 2:2 4:1\n")
    for name, text in {
        "narrow": "-1 2:1 3:1\n+1 1:2 5:1\n",
        "wide": "-1 2:1 3:1\n+1 1:2 9:2 12:0.5\n",
    }.items():
        Path(name).write_text(text)
        lanewise("tree", "fit", "train.svm", "--label", "label")
        assert lanewise.json("tree", "predict", "model.json", name)["accuracy"] == 1
    lanewise("kmeans", "train.svm", "-k", 2, "--centers", "c.csv", "-o", "a.csv")
    lanewise("kmeans", "narrow", "--assign", "c.csv", "--reference", "train.svm", "-o", "b.csv")
    first, second = Path("a.csv").read_text().split()[1:3]
    assert Path("b.csv").read_text().split()[1:] == [second, first]


def test_a_large_sparse_file_gives_what_its_dense_twin_gives(lanewise):
    matrix, kinds = counts(900, 3000)
    scipy_io.mmwrite("m.mtx", sparse.coo_array(matrix))
    np.save("m.npy", matrix)
    np.savetxt("kinds.txt", kinds, "%d")
    for scale in ("auto", "none", "standard"):
        listed, full = (
            lanewise.json("kmeans", name, "-k", 1, "--scale", scale)["inertia"] for name in ("m.mtx", "m.npy")
        )
        assert listed == pytest.approx(full, rel=1e-5)
    assert lanewise.json("kmeans", "m.mtx", "--scale", "auto", "--labels", "kinds.txt")["adjusted_rand"] == 1
    for name in ("m.mtx", "m.npy"):
        lanewise("tree", "fit", name, "--labels", "kinds.txt", "-o", f"{name}.json")
        assert (
            lanewise.json("tree", "predict", f"{name}.json", "m.mtx", "--labels", "kinds.txt")["accuracy"]
            == 1
        )
    found = lanewise.json(
        "map", "m.mtx", "--labels", "kinds.txt", "-k", 3, "--table", "t.csv", "--iterations", 1
    )
    assert found["adjusted_rand"] == 1
    assert Path("t.csv").read_text().startswith("label,x,y,cluster\n")


@pytest.mark.parametrize("form", ["glove", "word2vec", "binary"])
def test_word_vectors_keep_their_words(lanewise, form):
    words = ["the", '"', "NA", "#", "é", ",", "''", "of", "12", "to"]
    vectors = np.random.default_rng(2).integers(-99, 99, (10, 20)) / 64
    if form == "binary":
        lines = [f"{w} ".encode() + v.astype("<f4").tobytes() for w, v in zip(words, vectors, strict=True)]
    else:
        lines = [" ".join([w, *map(str, v)]).encode() for w, v in zip(words, vectors, strict=True)]
    Path("v").write_bytes(b"\n".join(lines if form == "glove" else [b"10 20", *lines]) + b"\n")
    _, *rows = cells(lanewise, "v")
    assert [row[0] for row in rows] == words
    np.testing.assert_array_equal(numbers([row[1:] for row in rows]), vectors)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("s1\ts2\ts3\ng1\t1\t2\t4\ng2\t8\t3\t5\n", "g1,g2,name 1,8,s1 2,3,s2 4,5,s3"),
        ("gene,about,s1,s2\ng1,long,1,2\ng2,short,8,3\n", "g1,g2,name 1,8,s1 2,3,s2"),
        ("1,2,4\n8,3,5\n", "column_1,column_2 1,8 2,3 4,5"),
        ("trait,p,q,r\nkind,oak,elm,oak\nsize,1.5,2,4\n", "kind,size,name oak,1.5,p elm,2,q oak,4,r"),
    ],
)
def test_transposing_text(lanewise, text, expected):
    Path("t.txt").write_text(text)
    assert cells(lanewise, "t.txt", "--transpose") == [line.split(",") for line in expected.split()]


def test_transposing_loses_no_row_to_a_stray_word(lanewise):
    Path("t.csv").write_text("gene,s1,s2,s3\na,1,2,4\nb,low,3,5\nc,1,0,7\nd,2,2,2\n")
    assert "row 2 of column 's1' has 'low'" in lanewise("map", "t.csv", "--transpose", status=2).stderr


BANNER = "%%MatrixMarket matrix coordinate real general\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (BANNER + "2 2 3\n1 1 1\n2 2 1\n", "line 2: this promises 3 entries, but the file has 2"),
        (BANNER + "2 2 1\n0 1 1\n", "line 3: row 0, column 1 is outside the 2 x 2 matrix"),
        (BANNER + "2 2 1\n1 1 one\n", "line 3: an entry needs a row, a column and a number"),
        (BANNER + "2 2000000 1\n1 1 1\n", "line 2: the limits are"),
        (BANNER.replace("real", "complex") + "1 1 1\n1 1 1 1\n", "line 1: the banner has 'complex'"),
        ("%%MatrixMarket matrix array real general\n900000 900000\n1\n", "promises 810000000000 entries"),
        ("1 1:1 2:1 3:1\n" * 30 + "0 2=1\n", "line 31: '2=1' is not libsvm's index:value"),
        ("1 1:1 2:1 3:1\n" * 30 + "0 99999999999:1\n", "line 31: index 99999999999 is past the limit"),
        ("1 1500000:1\n0 2:1\n", "line 1: index 1500000 is past the limit"),
        ("3 2\nred 0.5 1.5\nblue 1.5 0.5\n", "line 1: this promises 3 words, but the file has 2"),
        ("PAR1\x15\x00", "a Parquet file; the `lanewise` command of the Python package reads it"),
        ("BZh91AY&SY", "packed with bzip2; unpack it"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(lanewise, content, message):
    Path("bad").write_text(content)
    assert message in lanewise("map", "bad", status=2).stderr
    assert not Path("map.html").exists()


def test_no_file_of_a_10x_folder_is_overwritten(lanewise):
    write_tenx(Path("cells"), counts()[0], packed=False)
    for source, name in [("cells", "barcodes"), ("cells/matrix.mtx", "features")]:
        assert "also an input" in lanewise("kmeans", source, "-o", f"cells/{name}.tsv", status=2).stderr
    assert lanewise.json("kmeans", "cells", "-k", 3, "-o", "cells/labels.tsv")["rows"] == 90


def test_a_10x_folder_whose_files_disagree_is_refused(lanewise):
    write_tenx(Path("cells"), counts()[0], packed=False)
    Path("cells/barcodes.tsv").write_text("ACGT-1\n")
    assert (
        "barcodes.tsv: this has 1 names, but the matrix needs 90" in lanewise("map", "cells", status=2).stderr
    )
