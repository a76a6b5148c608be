"""What the tests of `lanewise align` share."""

import functools
import gzip
import re
from pathlib import Path

EXAMPLE_DATA = Path("/usr/share/doc/mmseqs2/example-data")
QUERY, SUBJECTS = "examples/query.fa", "examples/subjects.fa"


@functools.cache
def real_proteins(file="DB"):
    """UniProt's, from Debian's mmseqs2-examples, by the first word of their headers."""
    text = gzip.decompress((EXAMPLE_DATA / f"{file}.fasta.gz").read_bytes()).decode()
    return {record.split()[0]: "".join(record.split("\n")[1:]) for record in text[1:].split("\n>")}


def fasta(name, *sequences):
    Path(name).write_text("".join(f">{name}{i}\n{letters}\n" for i, letters in enumerate(sequences)))
    return name


def paired(lanewise, pairs, *options):
    queries, subjects = zip(*pairs, strict=True)
    files = fasta("a", *queries), fasta("b", *subjects)
    return lanewise.json("align", *files, "--paired", "--show", *options)["pairs"]


def one_pair(lanewise, query, subject, *options):
    return paired(lanewise, [(query, subject)], *options)[0]


def reverse_complement(bases):
    return bases[::-1].translate(str.maketrans("ACGTRYKMBVDH", "TGCAYRMKVBHD"))


def rescore(top, bottom, matrix, gap_open, gap_extend):
    """`matrix` is parasail's."""
    code, scores = matrix.mapper, matrix.matrix
    total = sum(
        int(scores[code[ord(a)], code[ord(b)]]) for a, b in zip(top, bottom, strict=True) if "-" not in a + b
    )
    return total - sum(gap_open + gap_extend * len(gap) for gap in re.findall("-+", f"{top} {bottom}"))
