"""Pairwise significance: is a local alignment's score more than chance?"""

import os
import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lanewise import _core, _options
from lanewise._pickles import stamp, unstamp

_FILE_ENDING = re.compile(r"\.(fa|faa|fas|fasta|fna|ffn|fsa|aa|pep|seq|txt|pssm|gz)\Z", re.IGNORECASE)


@dataclass(frozen=True)
class Significance:
    """One pair's alignment, and how likely chance is to score as well. The fields are the columns of
    `lanewise align`, with `lambda_` for lambda.

    `p_value` is 0 where it underflows; `log10_p` never does, and `log10_p_low` and `log10_p_high` are its 95%
    interval. `fit` is "good"; "poor", where P goes by the count of shuffles; or "none", which also leaves
    `lambda_`, `K` and `mu` None. Positions count from 1 and include both ends.
    `shuffled_scores` is None unless kept.
    """

    __module__ = "lanewise"

    query: str
    subject: str
    score: int
    p_value: float
    log10_p: float
    log10_p_low: float
    log10_p_high: float
    empirical_p: float
    e_value: float
    q_value: float
    fit: str
    lambda_: float | None
    K: float | None
    mu: float | None
    shuffles: int
    identity: float
    length: int
    query_start: int
    query_end: int
    query_length: int
    subject_start: int
    subject_end: int
    subject_length: int
    strand: str
    matrix: str
    gap_cost: str
    cigar: str
    query_aligned: str = field(repr=False)
    subject_aligned: str = field(repr=False)
    shuffled_scores: NDArray[np.int32] | None = field(repr=False, compare=False)
    device: str = field(compare=False)

    def __getstate__(self) -> dict[str, Any]:
        return stamp(vars(self), 1)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(unstamp(state, 1, self))


def _is_path(given: Any) -> bool:
    """A sequence may hold dots and slashes too, but hardly as a file's name does."""
    if not isinstance(given, str):
        return isinstance(given, os.PathLike)
    if given.lstrip().startswith(">"):
        return False
    has_parts = re.search(r"[./\\]\w", given) and "\n" not in given and not given.isupper()
    return bool(has_parts or _FILE_ENDING.search(given)) or os.path.isfile(given)


def _is_one(given: Any) -> bool:
    """Biopython's SeqRecord has `seq`, and its Seq has `upper`, as text does."""
    is_record = hasattr(given, "seq") and not hasattr(given, "items")
    return not _is_path(given) and (is_record or hasattr(type(given), "upper"))


def _sequence(name: object, given: Any) -> _core.Sequence:
    if not _is_one(given):
        raise ValueError(f"{name} must be a sequence of letters, not {given!r:.60}")
    letters = getattr(given, "seq", given)
    text = letters.decode() if isinstance(letters, bytes | bytearray) else str(letters)
    if re.fullmatch(r"[A-Za-z]\S*\d\S*", text):
        raise ValueError(f"{name} is {text!r:.60}, which looks like a name; give the sequence's letters")
    return _core.parse_sequence(str(name), text)


def _sequences(side: str, given: Any, encoding: str, context: _core.Context) -> list[_core.Sequence]:
    if _is_path(given):
        _options.require_file(given)
        file = _core.read_sequences(os.fsencode(given), encoding, context)
        for note in file["notes"]:
            warnings.warn(note, stacklevel=3)
        return file["sequences"]
    if _is_one(given):
        return [_sequence(getattr(given, "id", side), given)]
    # A pandas series has names too.
    if isinstance(given, Mapping) or hasattr(given, "items"):
        return [_sequence(name, letters) for name, letters in given.items()]
    if not isinstance(given, Iterable) or hasattr(given, "readline"):
        _options.refuse(side, given, "it must be a sequence, a list or dict of them, or a FASTA file's path")
    return [_sequence(getattr(item, "id", f"{side}[{i}]"), item) for i, item in enumerate(given)]


def _whole_or_none(name: str, value: Any, least: int, most: int) -> int | None:
    return None if value is None else _options.whole(name, value, least, most)


def significance(
    a: Any,
    b: Any,
    *,
    shuffles: int | str = 1000,
    matrix: str | os.PathLike[str] | None = None,
    gap_open: int | None = None,
    gap_extend: int | None = None,
    alphabet: str = "auto",
    match: int | None = None,
    mismatch: int | None = None,
    strand: str = "both",
    window: int | None = None,
    dinucleotide: bool = False,
    alpha: float = 0.05,
    db_size: float = 1,
    paired: bool = False,
    keep_scores: bool | None = None,
    seed: int = 0,
    device: str = "auto",
    threads: int | None = None,
    encoding: str = "UTF-8",
) -> Any:
    """Aligns `a` with `b` and with shuffles of `b`, as `lanewise align` does.

    Two single sequences give one `Significance`. Anything else gives a list with one for each pair, which
    `pandas.DataFrame` takes as it is. Doubts, such as a curve that fits badly, come as warnings.

    Parameters
    ----------
    a, b : a sequence, a list or dict of sequences, or a FASTA file's path
        A sequence is text, with or without its header line, or Biopython's Seq or SeqRecord. `a` may also be
        the path of a position-specific matrix from PSI-BLAST.
    shuffles : int or "auto"
        "auto" stops once a pair's E-value lies clearly on one side of `alpha`.
    matrix : a name such as "PAM250", or the path of a file in NCBI's layout
        BLOSUM62 by default.
    gap_open, gap_extend : int
        A gap of k letters costs gap_open + k * gap_extend: by default 11 + k, and 5 + 2k for DNA.
    alphabet : "auto", "protein" or "dna"
    match, mismatch : int
        For DNA; 2 and -3 by default.
    strand : "both" or "plus"
        Whether DNA is tried as its reverse complement too.
    window : int
        Shuffle within runs of this many letters.
    dinucleotide : bool
        For DNA: shuffles keep the count of each two neighbouring letters.
    db_size : float
        How many sequences were searched. The E-value is P times this.
    paired : bool
        The first of `a` with the first of `b`, and so on, in place of all with all.
    keep_scores : bool
        Whether to return the shuffles' scores; by default only for two single sequences.
    seed : int
    device : "auto", "cpu", "cuda[:N]" or "opencl[:N]"
    threads : int
        Neither changes the result.
    encoding : str
        Of the files.
    """
    context = _options.context(device, threads)
    is_single = _is_one(a) and _is_one(b)
    if not isinstance(matrix, str | os.PathLike | None):
        _options.refuse("matrix", type(matrix), "it must be a name such as 'BLOSUM62', or a file's path")
    options = _core.SignificanceOptions(
        _core.Alphabet[_options.choice("alphabet", alphabet, "auto", "protein", "dna")],
        os.fspath(matrix or ""),
        _whole_or_none("match", match, 1, 127),
        _whole_or_none("mismatch", mismatch, -127, 127),
        _whole_or_none("gap_open", gap_open, 0, 10_000),
        _whole_or_none("gap_extend", gap_extend, 0, 10_000),
        _options.choice("strand", strand, "both", "plus") == "both",
        _options.count_or_auto("shuffles", shuffles),
        _options.number("alpha", alpha, 0),
        0 if window is None else _options.whole("window", window, 2),
        _options.choice("dinucleotide", dinucleotide, False, True),
        _options.whole("seed", seed, 0, 2**64 - 1),
        _options.number("db_size", db_size, 1),
        _options.choice("paired", paired, False, True),
        is_single if keep_scores is None else _options.choice("keep_scores", keep_scores, False, True),
    )
    queries, subjects = _sequences("a", a, encoding, context), _sequences("b", b, encoding, context)
    found = _core.significance(queries, subjects, options, context)
    for note in found["notes"]:
        warnings.warn(note, stacklevel=2)
    device_used: list[Any] = [found["device"]]
    pairs = [Significance(*values, *device_used) for values in found["pairs"]]
    return pairs[0] if is_single else pairs
