"""P-values: their calibration, their repeatability, and what is made of them."""

import random
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import stats
from sequences import QUERY, SUBJECTS, fasta, one_pair, paired, real_proteins


def unrelated_pairs(count):
    drawn = random.Random(0).sample(list(real_proteins().values()), 2 * count)
    return [(a, b[::-1]) for a, b in zip(drawn[::2], drawn[1::2], strict=True)]


def test_unrelated_proteins_have_uniform_p_values(lanewise, record_property):
    pairs = pd.DataFrame(paired(lanewise, unrelated_pairs(1000)))
    share = (pairs["p_value"] < 0.05).mean()
    record_property("share under 0.05", float(share))
    assert 0.03 <= share <= 0.07
    assert pairs["q_value"].to_numpy() == pytest.approx(stats.false_discovery_control(pairs["p_value"]))
    assert (pairs["p_value"] - pairs["empirical_p"]).abs().median() < 0.02
    # Published for long sequences, under BLOSUM62 with 11 + k.
    assert pairs.query("query_length > 400 and subject_length > 400")["lambda"].median() == pytest.approx(
        0.267, rel=0.1
    )


def test_dinucleotide_shuffles_mend_the_p_values_of_repetitive_dna(lanewise):
    generator = random.Random(0)

    def stuttering():
        return "".join(base * generator.choice([1, 1, 2, 4]) for base in generator.choices("ACGT", k=100))

    pairs = [(stuttering(), stuttering()) for _ in range(300)]
    plain, kept = (pd.DataFrame(paired(lanewise, pairs, *options)) for options in ([], ["--dinucleotide"]))
    assert (kept["p_value"] < 0.05).mean() < 0.09 < 0.25 < (plain["p_value"] < 0.05).mean()


def test_window_shuffles_discount_a_patch_of_one_kind(lanewise):
    generator = random.Random(0)
    query, subject = (
        "".join(generator.choices("ACDFGHILMNPSTVWY", k=200) + generator.choices("EEKQ", k=60)) for _ in "ab"
    )
    assert one_pair(lanewise, query, subject)["p_value"] < 1e-6
    assert one_pair(lanewise, query, subject, "--window", 20)["p_value"] > 0.01


# fasta36 issues 57 and 36.
@pytest.mark.parametrize("options", [[], ["--shuffles", "auto"], ["--window", 10, "--seed", 7]])
def test_one_seed_gives_one_result_in_any_company_and_place(lanewise, options):
    pairs = [(a[:200], b[:200]) for a, b in unrelated_pairs(6)]
    batch = paired(lanewise, pairs, *options, "--threads", 1)
    assert batch == paired(lanewise, pairs, *options, "--threads", 3)
    assert batch == paired(lanewise, pairs, *options, "--device", "opencl")
    alone = one_pair(lanewise, *pairs[4], *options)
    assert alone | {key: batch[4][key] for key in ("query", "subject", "q_value")} == batch[4]
    assert one_pair(lanewise, *pairs[4], "--seed", 1)["lambda"] != alone["lambda"]


def test_auto_spends_shuffles_where_the_verdict_is_open(lanewise):
    pairs = [(a[:100], b[:100]) for a, b in unrelated_pairs(400)]
    auto, many = (pd.DataFrame(paired(lanewise, pairs, "--shuffles", count)) for count in ("auto", 16384))
    assert ((auto["p_value"] < 0.05) == (many["p_value"] < 0.05)).all()
    near = many["p_value"].between(0.04, 0.06)
    assert auto["shuffles"][near].min() >= 512 and auto["shuffles"].median() == 128
    assert auto["shuffles"].mean() < 1000


def test_e_is_p_times_the_database(lanewise):
    for pair in lanewise.json("align", QUERY, SUBJECTS, "--db-size", 20000)["pairs"]:
        assert pair["e_value"] == pytest.approx(20000 * pair["p_value"], rel=1e-9, abs=0)
        assert pair["K"] * pair["query_length"] * pair["subject_length"] == pytest.approx(
            np.exp(pair["lambda"] * pair["mu"])
        )


def test_equal_shuffles_give_p_of_one_and_no_curve(lanewise):
    report = lanewise.json("align", fasta("a", "A" * 30), "a", "--plot", "plot.svg")
    [pair] = report["pairs"]
    assert (pair["score"], pair["p_value"], pair["fit"], pair["lambda"]) == (120, 1, "none", None)
    assert "No curve could be fitted for 'a0' and 'a0'" in report["notes"][1]
    assert "could be DNA too" in report["notes"][0]
    assert one_pair(lanewise, "MKVLAAGIVGLWCHDE", "MKVLSAGLVGWCHEE", "--shuffles", 9)[
        "p_value"
    ] == pytest.approx(0.1)


def test_chance_peptides_are_no_discoveries(lanewise):
    generator = random.Random(0)
    peptides = ["".join(generator.choices("ACDEFGHIKLMNPQRSTVWY", k=10)) for _ in range(200)]
    pairs = lanewise.json("align", fasta("a", *peptides[:100]), fasta("b", *peptides[100:]))["pairs"]
    assert min(pair["q_value"] for pair in pairs) > 0.05
    # The curve alone gives 5e-8, and a million shuffles 0.005.
    assert 0.001 < one_pair(lanewise, "KLGHGGPAWMMK", "SKLTHDAQCNCD")["p_value"] < 0.02


def test_gaps_that_are_too_cheap_are_named(lanewise):
    generator = random.Random(0)
    files = [fasta(name, "".join(generator.choices("ACGT", k=300))) for name in "ab"]
    assert "Raise the gap costs" in lanewise("align", *files, "--match", 5, "--mismatch", -4).stderr
    assert "Raise the gap costs" not in lanewise("align", *files).stderr


def test_a_curve_that_fits_badly_is_named(lanewise):
    # The score hangs on where two letters fall, so it takes a few values far apart.
    report = lanewise.json("align", fasta("a", "WWW"), fasta("b", "ASTKEAGLVDRSWAGLKETWSVAGIDLKEW"))
    assert report["pairs"][0]["fit"] == "poor"
    assert "fits the shuffles badly for 'a0' and 'b0'" in report["notes"][0]


def test_the_table_has_what_the_json_has(lanewise):
    Path("odd.fa").write_text(Path(SUBJECTS).read_text().replace(">close", '>=1+1,"x"'))
    pairs = pd.DataFrame(lanewise.json("align", QUERY, "odd.fa", "-o", "pairs.csv")["pairs"])
    Path("pairs.tsv").write_text(lanewise("align", QUERY, "odd.fa").stdout)
    pairs.loc[0, "subject"] = "'" + pairs.loc[0, "subject"]
    for table in (pd.read_csv("pairs.csv"), pd.read_csv("pairs.tsv", sep="\t")):
        pd.testing.assert_frame_equal(table, pairs, check_dtype=False, rtol=5e-3, atol=0)


def test_tsv_names_are_quoted_only_where_a_formula_could_start(lanewise):
    Path("odd.fa").write_text(">a;size=3,b\nMKV\n>a;=1\nMKV\n")
    rows = lanewise("align", "odd.fa", QUERY).stdout.splitlines()[1:]
    assert [row.split("\t")[0] for row in rows] == ["a;size=3,b", '"a;=1"']


def test_the_plot_shows_each_pair_and_its_real_score(lanewise):
    Path("odd.fa").write_text(Path(SUBJECTS).read_text().replace(">close", "><b>&"))
    pairs = lanewise.json("align", QUERY, "odd.fa", "--plot", "plot.svg")["pairs"]
    texts = [node.text for node in ElementTree.parse("plot.svg").findall("{*}text")]
    assert [text for text in texts if "against" in text] == [f"query against {p['subject']}" for p in pairs]
    assert [int(text.split()[2]) for text in texts if "real score" in text][::2] == [
        p["score"] for p in pairs
    ]
    done = lanewise(
        "align", fasta("many", *(a[:80] for a, _ in unrelated_pairs(4))), "many", "--plot", "plot.png"
    )
    assert "the 12 pairs with the lowest P" in done.stderr
    picture = np.asarray(Image.open("plot.png").convert("RGB"))
    assert all((rows == (0xC8, 0x40, 0x1F)).all(-1).any() for rows in np.split(picture, 12))
