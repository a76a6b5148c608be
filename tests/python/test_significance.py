import dataclasses
import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lanewise

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
QUERY, SUBJECTS = EXAMPLES / "query.fa", EXAMPLES / "subjects.fa"
A = "".join(QUERY.read_text().splitlines()[1:])
B = A[60:] + A[::-1]


def test_the_fields_are_the_commands():
    command = [
        sys.executable,
        "-m",
        "lanewise",
        "align",
        QUERY,
        SUBJECTS,
        "--json",
        "--show",
        "--window",
        "20",
    ]
    printed = subprocess.check_output(command, cwd=Path(lanewise.__file__).parents[1])
    frame = pd.DataFrame(lanewise.significance(QUERY, str(SUBJECTS), window=20))
    frame = frame.rename(columns={"lambda_": "lambda"}).drop(columns=["shuffled_scores", "device"])
    pd.testing.assert_frame_equal(frame, pd.DataFrame(json.loads(printed)["pairs"]))


def test_one_pair_keeps_the_scores_behind_its_p():
    found = lanewise.significance(A[:40], B[50:], shuffles=300, seed=3)
    assert found.shuffled_scores.shape == (300,)
    assert found.empirical_p == (1 + (found.shuffled_scores >= found.score).sum()) / 301
    more = lanewise.significance([A[:40]], [B[50:]], seed=3, keep_scores=True)[0]
    assert np.array_equal(more.shuffled_scores[:300], found.shuffled_scores)


@dataclasses.dataclass
class Record:
    """As Biopython's SeqRecord."""

    id: str
    seq: str


@pytest.mark.parametrize(
    ("given", "name"),
    [
        (A.lower(), "a"),
        (A.encode(), "a"),
        (f"  1 {A[:50]}\n 51 {A[50:]}*\n", "a"),
        (QUERY.read_text(), "query"),
        (Record("mine", A), "mine"),
        ([A], "a[0]"),
        (np.array([A]), "a[0]"),
        (iter([Record("mine", A)]), "mine"),
        ({"mine": A}, "mine"),
        ({"mine": Record("other", A)}, "mine"),
        (pd.Series([A], ["mine"]), "mine"),
    ],
)
def test_any_form_of_a_sequence(given, name):
    assert lanewise.significance(given, [B]) == [
        dataclasses.replace(lanewise.significance(A, [B])[0], query=name)
    ]


@pytest.mark.parametrize(
    ("a", "options", "message"),
    [
        ("", {}, "record 'a' has no letters"),
        ([], {}, "there is no query"),
        ([A, None], {}, r"a\[1\] must be a sequence"),
        (7, {}, "a FASTA file's path"),
        ("P69905", {}, "looks like a name"),
        (io.StringIO(A), {}, "a FASTA file's path"),
        ("MK$V", {}, "no residue"),
        (SUBJECTS.read_text(), {}, "the text has 3 records"),
        (A, {"alphabet": "dna"}, "looks like protein"),
        (A, {"shuffles": 0}, "shuffles"),
        (A, {"gap_open": -11}, "gap_open"),
        (A, {"matrix": {}}, "matrix"),
    ],
)
def test_bad_input_is_a_value_error(a, options, message):
    with pytest.raises(ValueError, match=message):
        lanewise.significance(a, B, **options)


@pytest.mark.parametrize("path", ["missing.fasta", "MISSING.FA", "data/proteins", "rosemary.pro"])
def test_a_missing_file_is_not_taken_for_letters(path):
    with pytest.raises(FileNotFoundError):
        lanewise.significance(path, B)


def test_a_doubt_is_a_warning():
    with pytest.warns(UserWarning, match="No curve could be fitted"):
        assert lanewise.significance("W" * 30, "W" * 30).lambda_ is None
