"""Scores and alignments, against parasail's scalar code and against mistakes that other aligners made."""

import math
import random
import re
from pathlib import Path

import parasail
import pytest
from sequences import QUERY, SUBJECTS, fasta, one_pair, paired, real_proteins, rescore, reverse_complement

AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYV"
# parasail, EMBOSS water and ssearch36 agree on these scores. P is the median of ssearch36's.
AGREED = [
    ("F2KQS6", "M4EI22", 35, 0.34),
    ("Q31D08", "Q4PRC6", 23, 0.88),
    ("A0A0D9QUP2", "M0S0Z7", 43, 0.48),
    ("B0M3A0", "P02135", 15, 0.16),
    ("Q3ZZU0", "A0A0A6LKV3", 60, 0.0024),
    ("B2S328", "A0A072N9H7", 84, 4e-7),
    ("Q3ZZU0", "A8F007", 128, 1.1e-11),
    ("M4EG09", "M4EI22", 255, 1.7e-22),
    ("A0A146V1G4", "G3P6K6", 1739, 2.7e-189),
    ("P83993", "Q9FPR0", 75, 0.88),
    ("Q9UPN3", "H3BQK9", 37095, None),
]


def assert_adds_up(pair, query, subject, matrix, gap_open, gap_extend):
    top, bottom = pair["query_aligned"], pair["subject_aligned"]
    assert rescore(top, bottom, matrix, gap_open, gap_extend) == pair["score"]
    part = query[pair["query_start"] - 1 : pair["query_end"]]
    assert top.replace("-", "") == (part if pair["strand"] == "plus" else reverse_complement(part))
    assert bottom.replace("-", "") == subject[pair["subject_start"] - 1 : pair["subject_end"]]
    same = sum(a == b != "X" for a, b in zip(top, bottom, strict=True))
    assert (pair["length"], pair["identity"]) == (len(top), pytest.approx(same / len(top)))


def mutated(letters, kinds, generator):
    changes = [
        generator.choices([c, "", *kinds, c + kinds[:3]], [40, 2, *[1] * len(kinds), 1]) for c in letters
    ]
    return "".join(change[0] for change in changes)


def test_real_pairs_have_the_agreed_scores_and_about_the_p_of_ssearch(lanewise):
    proteins = {
        name.split("|")[1]: letters for name, letters in (real_proteins() | real_proteins("QUERY")).items()
    }
    pairs = [(proteins[a], proteins[b]) for a, b, *_ in AGREED]
    for pair, letters, (*_, score, p) in zip(paired(lanewise, pairs), pairs, AGREED, strict=True):
        assert pair["score"] == score
        assert_adds_up(pair, *letters, parasail.blosum62, 11, 1)
        if p is not None:
            assert pair["log10_p"] == pytest.approx(math.log10(p), rel=0.15, abs=0.1)


@pytest.mark.parametrize(
    ("name", "gap_open", "gap_extend"),
    [("blosum62", 11, 1), ("blosum45", 0, 3), ("pam250", 9, 0), ("pam30", 2, 2)],
)
def test_proteins_score_as_in_parasail(lanewise, name, gap_open, gap_extend):
    generator = random.Random(name)
    drawn = generator.sample([s for s in real_proteins().values() if len(s) < 600], 60)
    pairs = list(zip(drawn[:20], drawn[20:40], strict=True))
    pairs += [(letters, mutated(letters, AMINO_ACIDS, generator)) for letters in drawn[40:]]
    options = ["--matrix", name, "--gap-open", gap_open, "--gap-extend", gap_extend, "--shuffles", 1]
    matrix = getattr(parasail, name)
    for pair, letters in zip(paired(lanewise, pairs, *options), pairs, strict=True):
        assert pair["score"] == parasail.sw(*letters, gap_open + gap_extend, gap_extend, matrix).score
        assert_adds_up(pair, *letters, matrix, gap_open, gap_extend)


def test_every_built_in_matrix_is_parasails(lanewise):
    letters = AMINO_ACIDS + "BZX"
    # Between runs of W, a pair of letters adds its own score whatever that is.
    words = [f"WWWW{c}WWWW" for c in letters]
    names = [f"blosum{n}" for n in (*range(30, 91, 5), 62, 100)] + [f"pam{n}" for n in range(10, 501, 10)]
    for name in names:
        options = ["--matrix", name, "--gap-open", 500, "--shuffles", 1]
        pairs = lanewise.json("align", fasta("a", *words), "a", *options)["pairs"]
        theirs = [parasail.sw(a, b, 501, 1, getattr(parasail, name)).score for a in words for b in words]
        assert [pair["score"] for pair in pairs] == theirs, name


def test_dna_is_aligned_on_its_better_strand(lanewise):
    generator = random.Random(0)
    queries = ["".join(generator.choices("ACGT", k=150)) for _ in range(20)]
    parts = [mutated(query[20:120], "ACGT", generator) for query in queries]
    pairs = list(zip(queries, parts[:10] + [reverse_complement(part) for part in parts[10:]], strict=True))
    matrix = parasail.matrix_create("ACGT", 2, -3)
    both, plus = paired(lanewise, pairs), paired(lanewise, pairs, "--strand", "plus")
    assert [pair["strand"] for pair in both] == ["plus"] * 10 + ["minus"] * 10
    for pair, one_strand, (query, subject) in zip(both, plus, pairs, strict=True):
        scores = [parasail.sw(q, subject, 7, 2, matrix).score for q in (query, reverse_complement(query))]
        assert (pair["score"], one_strand["score"]) == (max(scores), scores[0])
        assert_adds_up(pair, query, subject, matrix, 5, 2)
        # The shuffles get two tries as well.
        assert pair["mu"] > one_strand["mu"]
    assert (
        one_pair(lanewise, "acguNRacguacgu", "ACGTNAACGTACGT", "--match", 5, "--mismatch", 4)["score"] == 52
    )


def test_a_dna_matrix_scores_ambiguous_letters_on_both_strands(lanewise):
    letters, matrix = "ATGCSWRYKMBVHDN", parasail.nuc44
    rows = [
        f"{a} " + " ".join(str(matrix.matrix[matrix.mapper[ord(a)], matrix.mapper[ord(b)]]) for b in letters)
        for a in letters
    ]
    Path("scores").write_text("\n".join([" ".join(letters), *rows]))
    generator = random.Random(0)
    subjects = ["".join(generator.choices("ACGT" * 3 + letters, k=60)) for _ in range(10)]
    pairs = [(mutated(subject, letters, generator), subject) for subject in subjects]
    scores = [parasail.sw(*pair, 18, 2, matrix).score for pair in pairs]
    for queries in (pairs, [(reverse_complement(query), subject) for query, subject in pairs]):
        assert [
            pair["score"] for pair in paired(lanewise, queries, "--matrix", "scores", "--gap-open", 16)
        ] == scores


def test_the_printed_alignment_adds_up_and_is_numbered(lanewise):
    reports = re.split(r"\n(?=query \()", lanewise("align", QUERY, SUBJECTS, "--show").stdout)
    pairs = lanewise.json("align", QUERY, SUBJECTS)["pairs"]
    for report, pair in zip(reports, pairs, strict=True):
        rows = {
            side: re.findall(rf"^{side} +(\d+) (\S+) (\d+)$", report, re.M) for side in ("query", "subject")
        }
        letters = ["".join(row[1] for row in side) for side in rows.values()]
        assert f"score {rescore(*letters, parasail.blosum62, 11, 1)} with BLOSUM62" in report
        for side, own in rows.items():
            assert (int(own[0][0]), int(own[-1][2])) == (pair[f"{side}_start"], pair[f"{side}_end"])


def test_a_position_specific_matrix_is_scored_by_position(lanewise):
    generator = random.Random(1)
    rows = [[generator.randint(-6, 2) for _ in AMINO_ACIDS] for _ in range(80)]
    subject = "".join(generator.choices(AMINO_ACIDS, k=80))
    for row, letter in zip(rows[30:50], subject[10:30], strict=True):
        row[AMINO_ACIDS.index(letter)] = 9
    lines = [
        f"{i + 1:5} A  {''.join(f'{s:4}' for s in row)} {'   5' * 20}  0.31 0.00"
        for i, row in enumerate(rows)
    ]
    header = " " * 9 + "".join(f"{c:>4}" for c in AMINO_ACIDS * 2)
    footer = "\n\n                      K         Lambda\nStandard Ungapped    0.1380     0.3211\n"
    Path("family.pssm").write_text(
        "\nLast position-specific scoring matrix\n" + "\n".join([header, *lines]) + footer
    )
    [pair] = lanewise.json("align", "family.pssm", fasta("b", subject), "--gap-open", 999)["pairs"]
    best = 0
    for shift in range(-79, 80):
        run = 0
        for i in range(max(0, shift), min(80, 80 + shift)):
            run = max(0, run + rows[i][AMINO_ACIDS.index(subject[i - shift])])
            best = max(best, run)
    assert (pair["query"], pair["score"], pair["matrix"]) == ("family", best, "position-specific")
    assert best >= 180 and pair["p_value"] < 1e-10


# SSW issue 9.
def test_a_score_past_sixteen_bits(lanewise):
    pair = one_pair(lanewise, "W" * 3000, "W" * 3000, "--shuffles", 10)
    assert (pair["score"], pair["empirical_p"]) == (33000, 1)


# parasail issue 31.
def test_the_first_letter_of_a_gap_costs_both(lanewise):
    pair = one_pair(lanewise, "WCHWYFMWCHYW", "WCHWYFGGGMWCHYW")
    assert (pair["score"], pair["cigar"], pair["gap_cost"]) == (89, "6M3D6M", "11+1k")


# Biopython issue 3205.
def test_rare_letters_have_stand_ins(lanewise):
    assert one_pair(lanewise, "HWLEKNFSKRUKKTRLAG", "HWLEKNFSKRUKKTRLAG")["score"] == 102
    pairs = paired(lanewise, [(f"WW{a}WW", f"WW{b}WW") for a, b in ["OK", "JI", "?A", "BD", "ZE"]])
    assert [pair["score"] - 44 for pair in pairs] == [5, 3, 0, 4, 4]


# SSW issue 61.
def test_a_gap_after_the_first_pair(lanewise):
    pair = one_pair(lanewise, "WSAPSVLLNAS", "WHSSPSILLNS", "--matrix", "BLOSUM50", "--gap-open", 2)
    assert (pair["score"], pair["query_aligned"], pair["subject_aligned"]) == (
        56,
        "W-SAPSVLLNAS",
        "WHSSPSILLN-S",
    )


def test_two_gaps_side_by_side(lanewise):
    pair = one_pair(lanewise, "MPPDP", "MLDATT", "--gap-open", 0)
    assert (
        pair["score"] == rescore(pair["query_aligned"], pair["subject_aligned"], parasail.blosum62, 0, 1) == 8
    )


def test_nothing_aligns(lanewise):
    pair = one_pair(lanewise, "WWW", "PPP")
    assert (pair["score"], pair["p_value"], pair["cigar"], pair["query_start"]) == (0, 1, "", 0)
    assert "nothing aligns" in lanewise("align", "a", "b", "--show").stdout
