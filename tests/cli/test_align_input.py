"""FASTA and matrix files as people save them, and the messages for those that cannot be used."""

import gzip
import lzma
import re
from pathlib import Path

import pytest
from sequences import QUERY, SUBJECTS, fasta, one_pair

DNA_MATRIX = "# a comment\n  A C G T\nA 2 -3 -3 -3\nC -3 2 -3 -3\nG -3 -3 2 -3\nT -3 -3 -3 2\n"
BASES = "ACGTTGCAAGGCTTAACCGGATATCGCGATTACA"


def on_letters(change):
    return lambda text: re.sub(r"^[A-Z]+$", lambda line: change(line[0]), text, flags=re.M)


SAVED_AS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "bare CR": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "no last line end": str.rstrip,
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "unwrapped": lambda text: re.sub(r"(?<=[A-Z])\n(?=[A-Z])", "", text),
    "files joined in mid-line": lambda text: text.replace("\n>", ">"),
    "title and comments": lambda text: "My proteins, 2024\n" + text.replace("\n>", "\n; checked\n>"),
    "files joined with their marks": lambda text: text.replace(">", "\ufeff>"),
    "space after >": lambda text: text.replace(">", "> "),
    "PIR": lambda text: re.sub(r">(\S+) ", r">P1;\1\n", text),
    "small letters": on_letters(str.lower),
    "numbered in tens": on_letters(lambda line: "  61 " + " ".join(re.findall(".{1,10}", line)) + "\t120"),
    "marks": on_letters(lambda line: f"--{line[:5]}..{line[5:]}/*"),
    "no-break spaces": lambda text: on_letters(" ".join)(text).replace(" ", "\u00a0"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_fasta_as_people_save_it(lanewise, form):
    saved = SAVED_AS[form](Path(SUBJECTS).read_text())
    saved = saved if isinstance(saved, bytes) else saved.encode()
    assert saved != Path(SUBJECTS).read_bytes()
    assert lanewise("align", QUERY, "-", input=saved).stdout == lanewise("align", QUERY, SUBJECTS).stdout


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (
            ">a the long\ndescription that wrapped\nMKV\n",
            "line 2: 'description that wrapped' was read as residues",
        ),
        (">a\nMKV\nP12345 Homo sapiens\nMKV\n", "line 3: 'P12345 Homo sapiens' was read as residues"),
        (">Homo HBA\nMKV\n>Homo HBB\nMKV\n", "line 3: an earlier record is named 'Homo' too"),
        (">a\n 1 MKVLAAGIVG MKVLAAGIVG* 20\n21 mkv---givg mk\n", None),
    ],
)
def test_doubtful_lines_get_a_note(lanewise, text, note):
    Path("odd").write_text(text)
    notes = [own for own in lanewise.json("align", "odd", QUERY)["notes"] if own.startswith("odd")]
    assert note in notes[0] if note else notes == []


def test_a_header_that_only_starts_as_pirs_do_loses_no_line(lanewise):
    Path("odd").write_text(f">F1;size=12\nACGT\n{BASES}\n>P1;a\n{BASES}\n")
    pairs = lanewise.json("align", "odd", "odd", "--paired")["pairs"]
    assert [(pair["query"], pair["query_length"]) for pair in pairs] == [("F1;size=12", 38), ("P1;a", 34)]


@pytest.mark.parametrize("letters", ["GGACTACHVGGGTWTCTAAT", BASES + "X" * 30, BASES.replace("T", "U")])
def test_primers_and_masked_bases_are_dna(lanewise, letters):
    assert lanewise.json("align", fasta("a", letters), "a")["alphabet"] == "dna"


def test_other_packing_is_named(lanewise):
    assert "xzcat" in lanewise("align", "-", QUERY, input=lzma.compress(b">a\nMKV\n"), status=2).stderr


POSITIONS = (
    "Last position-specific matrix\n  A C G T  A C G T\n1 A 2 -3 -3 -3  9 0 0 0\n2 C -3 2 -3 -3  0 9 0 0\n"
)


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        (POSITIONS, 0, "ends at position 2 without PSI-BLAST's last lines"),
        (POSITIONS.replace("C -3 2", "C 2"), 2, "line 4: this row and the first differ"),
        (
            POSITIONS.replace("1 A 2 -3 -3 -3  9 0 0 0\n", ""),
            2,
            "line 3: position 1 and its letter should start",
        ),
        ((POSITIONS + " K Lambda\n") * 2, 2, "a second matrix starts here"),
    ],
)
def test_a_damaged_position_specific_matrix(lanewise, text, status, message):
    Path("scores").write_text(text)
    assert message in lanewise("align", "scores", fasta("b", BASES), status=status).stderr
    assert "in place of the queries" in lanewise("align", "b", "b", "--matrix", "scores", status=2).stderr


def test_another_encoding_is_named(lanewise):
    Path("wide.fa").write_text(Path(QUERY).read_text(), "utf-16")
    assert "--encoding" in lanewise("align", "wide.fa", "wide.fa", status=2).stderr
    assert (
        lanewise("align", "wide.fa", "wide.fa", "--encoding", "UTF-16").stdout
        == lanewise("align", QUERY, QUERY).stdout
    )


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        # vsearch issue 171, HMMER issue 55.
        (">one\nMKV\n>two\n>three\nMKV\n", [], "bad, line 3: record 'two' has no letters"),
        (">one\r\nMKV\r\n>two\r\n--*\r\n", [], "bad, line 3: record 'two' has no letters"),
        (" \n", [], "bad: the file is empty"),
        ("MKVLAAGIVGLLLAGCSSHKE\n", [], "bad, line 1: not FASTA: these letters have no header"),
        ("name,size\nrose,3\n", [], "bad, line 1: not FASTA"),
        ("@read\nACGT\n+\nIIII\n", [], "bad, line 1: this looks like FASTQ"),
        ("PssmWithParameters ::= {\n", [], "write -out_ascii_pssm"),
        (">one\nMKV\nMK$V\n", [], "bad, line 3: record 'one' has a character that is no residue, at '$V'"),
        (">one\nMKVE\n", ["--alphabet", "dna"], "record 'one' has E at position 4, which is no base"),
        (f">one\n{BASES}\n", [], "record 'close' has"),
        (">one\nMKV\n", ["--paired"], "there are 1 and 3"),
        (">one\nMKV\n", ["--matrix", "BLOSUM63"], "'BLOSUM63' is neither a file nor built in"),
        (">one\nMKV\n", ["--gap-open", -11], "opening a gap must be from 0 to 10000, not -11"),
        (">one\nMKV\n", ["--shuffles", 10_000_001], "shuffles must be from 1 to 10000000"),
        (
            ">one\nMKV\n",
            ["--dinucleotide", "--matrix", "PAM30"],
            "is for DNA, but the matrix PAM30 is for protein",
        ),
        pytest.param(">one\n" + "M" * 10_000_001, [], "the limit is 10000000; cut it", id="long"),
    ],
)
def test_bad_sequences_and_options(lanewise, text, options, message):
    Path("bad").write_bytes(text.encode())
    Path("pairs.tsv").write_text("earlier")
    assert message in lanewise("align", "bad", SUBJECTS, "-o", "pairs.tsv", *options, status=2).stderr
    assert Path("pairs.tsv").read_text() == "earlier"


def test_jobs_past_the_limits_are_refused(lanewise):
    assert "the limit is 20000000" in lanewise("align", fasta("a", *["MKV"] * 4500), "a", status=2).stderr
    assert "the limit is 1e+12" in lanewise("align", fasta("a", "MKV" * 400_000), "a", status=2).stderr


@pytest.mark.parametrize(
    "text",
    [
        DNA_MATRIX,
        DNA_MATRIX.lower().replace("\n", "\r\n"),
        DNA_MATRIX.replace("T", "U").replace(" 2", " +2.0"),
        ",A,C,G,T\nT,-3,-3,-3,2\nG,-3,-3,2,-3\n,,,,\nC,-3,2,-3,-3\nA,2,-3,-3,-3",
        "My scores\nA C G T\n2\n-3 2\n-3 -3 2\n-3-3-3 2\n",
    ],
)
def test_a_matrix_as_people_save_it(lanewise, text):
    Path("scores").write_bytes(text.encode())
    pair = BASES, BASES[3:15] + "T" + BASES[16:]
    assert one_pair(lanewise, *pair, "--matrix", "scores") == one_pair(lanewise, *pair) | {"matrix": "scores"}


def test_ncbis_file_gives_what_its_name_does(lanewise):
    by_file, by_name = (
        [
            (pair["score"], pair["log10_p"])
            for pair in lanewise.json("align", QUERY, SUBJECTS, "--matrix", m)["pairs"]
        ]
        for m in ("/usr/share/ncbi/data/PAM70", "pam70")
    )
    assert by_file == by_name


def test_a_matrix_has_the_query_in_its_rows(lanewise):
    Path("scores").write_text(DNA_MATRIX.replace("A 2 -3", "A 2 1"))
    options = "--matrix", "scores", "--strand", "plus"
    assert [one_pair(lanewise, a, b, *options)["score"] for a, b in [("AAA", "CCC"), ("CCC", "AAA")]] == [
        3,
        0,
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("C -3 2 -3 -3", "C -3 2 -3", "scores, line 4: the row C has 3 scores, not 4"),
        ("C -3 2", "C -3 x", "scores, line 4: the row C has 'x' where a score belongs"),
        ("C -3 2", "C -3 2.5", "scores, line 4: the row C has '2.5'"),
        ("C -3 2", "C -3 200", "whole numbers from -127 to 127"),
        ("C -3 2", "A -3 2", "scores, line 4: the row A stands twice"),
        ("A C G T", "A C G G", "scores, line 2: the column G stands twice"),
        ("T -3 -3 -3 2\n", "", "scores: the matrix ends without the row T"),
        ("  A C G T", "", "scores: not a score matrix"),
        ("T", "N", "scores has no scores for T"),
        (" 2", " 10", "scores has a mean score of +0.25 at standard letter frequencies"),
        (" 2", " 0", "scores has no positive score"),
    ],
)
def test_a_damaged_matrix(lanewise, old, new, message):
    Path("scores").write_text(DNA_MATRIX.replace(old, new))
    assert message in lanewise("align", fasta("a", BASES), "a", "--matrix", "scores", status=2).stderr
