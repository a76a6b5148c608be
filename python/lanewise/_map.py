"""The main job: a table becomes a t-SNE map, clusters, and the rules that explain them."""

import html
import os
import warnings
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lanewise import _core, _extras, _options
from lanewise._pickles import stamp, unstamp
from lanewise._tables import add_column, as_table, as_text, cells_of


@dataclass(frozen=True)
class Rule:
    """`precision` is the share of the rows that match `text` which are in the cluster, and `recall` the share
    of the cluster that matches. Both come from held-out rows, unless the cluster is one row. `name` is a few
    words that tell the cluster from the others, and `stability` says from 0 to 1 how well it comes back with
    other seeds and samples."""

    __module__ = "lanewise"

    cluster: int
    text: str
    precision: float
    recall: float
    held_out: bool
    name: str
    stability: float


@dataclass(frozen=True, eq=False, repr=False)
class Map:
    """What `map` returns. In a notebook it shows itself as its page.

    Attributes
    ----------
    positions : array of rows x 2
    clusters : array of rows
        From 0, largest cluster first.
    rules : list of Rule
        One for each cluster.
    adjusted_rand : float or None
        Between the clusters and the label, if there is one.
    notes : list of str
        Choices made for you, and doubts.
    device : str
        Where it ran.
    html : str
        The page, which needs no network.
    neighbors_kept : float
        The share of each row's ten nearest rows that are among its ten nearest on the map.
    has_real_clusters : bool
        False if no clear gap parts the rows, so that the clusters only cut up a continuous cloud.
    """

    __module__ = "lanewise"

    positions: NDArray[np.float32]
    clusters: NDArray[np.int32]
    rules: list[Rule]
    adjusted_rand: float | None
    notes: list[str]
    device: str
    html: str
    neighbors_kept: float
    has_real_clusters: bool
    _figure_source: tuple[str, str, list[str], NDArray[np.int32], bool]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the page (.html) or a figure with a legend (.png), whole or not at all."""
        name = os.fsencode(path)
        if b"\0" in name or not name.lower().endswith((b".html", b".htm", b".png")):
            _options.refuse("path", path, "it must be a file's name that ends in .html or .png")
        _core.write_whole(name, self._figure() if name.lower().endswith(b".png") else self.html.encode())

    def _figure(self) -> bytes:
        png, notes = _core.figure(
            self.positions.ravel(),
            self.clusters,
            [(rule.name, rule.text, rule.precision, rule.recall, rule.stability) for rule in self.rules],
            self.neighbors_kept,
            self.has_real_clusters,
            self.adjusted_rand,
            *self._figure_source,
        )
        for note in notes:
            warnings.warn(note, stacklevel=3)
        return png

    def __repr__(self) -> str:
        lines = [f"Map of {len(self.clusters)} rows in {len(self.rules)} clusters"]
        if not self.has_real_clusters:
            lines.append("No real clusters were found: no gap between the rows is beyond chance.")
        return "\n".join(lines + [f"{rule.cluster:>3} {rule.name}: {rule.text}" for rule in self.rules])

    def _repr_html_(self) -> str:
        # The sandbox keeps the page's script and style apart from the notebook's.
        return (
            '<iframe title="lanewise map" sandbox="allow-scripts allow-downloads" '
            'style="width:100%;height:680px;border:0" '
            f'srcdoc="{html.escape(self.html)}"></iframe>'
        )

    def __getstate__(self) -> dict[str, Any]:
        return stamp(vars(self), 1)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(unstamp(state, 1, self))


def _read(path: Any, reading: dict[str, Any], context: _core.Context) -> _core.Table:
    _options.require_file(path)
    delimiter, encoding = reading["delimiter"], reading["encoding"]
    if delimiter is not None and not (isinstance(delimiter, str) and len(as_text(delimiter).encode()) == 1):
        _options.refuse("delimiter", delimiter, "it must be one ASCII character")
    name = os.fsencode(path)
    return _core.read_table(
        b"./-" if name == b"-" else name,
        delimiter,
        _options.choice("decimal", reading["decimal"], None, ".", ","),
        _options.choice("header", reading["header"], None, True, False),
        "UTF-8" if encoding is None else as_text(encoding),
        bool(_options.choice("transpose", reading["transpose"], None, True, False)),
        as_text(reading["sheet"] or ""),
        _options.whole("skip", reading["skip"] or 0, 0),
        _extras.read,
        context,
    )


def _is_one_name(value: object) -> bool:
    return isinstance(value, str) or not isinstance(value, Iterable)


def _names(value: Any) -> list[str]:
    return [as_text(name) for name in ([value] if _is_one_name(value) else value)]


def _label_column(table: _core.Table, label: Any) -> str:
    if label is None or _is_one_name(label):
        return "" if label is None else as_text(label)
    name = as_text(getattr(label, "name", None) or "label")
    if name in table.names() and getattr(label, "name", None):
        _options.refuse("label", name, "the data has that column, so give its name and not its values")
    add_column(table, name, cells_of(name, label))
    return table.names()[-1]


def map(
    data: Any,
    *,
    label: Any = None,
    ignore: Hashable | Iterable[Hashable] = (),
    keep: Hashable | Iterable[Hashable] = (),
    scale: str = "auto",
    log: Hashable | Iterable[Hashable] = "auto",
    fill: str = "estimate",
    k: int | str = "auto",
    perplexity: float = 30,
    pca: int = 50,
    iterations: int | str = "auto",
    metric: str = "euclidean",
    seed: int = 0,
    device: str = "auto",
    threads: int | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    transpose: bool | None = None,
    sheet: str | None = None,
    skip: int | None = None,
) -> Map:
    """Maps a table with t-SNE, clusters it, and explains each cluster, as `lanewise map` does.

    Parameters
    ----------
    data : path, array, pandas or polars data frame, or SciPy sparse matrix
    label : a column's name, or one value for each row
        Shown, and scored against the clusters; never a feature.
    ignore, keep : names of columns
        Those to leave out, and those to use that would be left out, such as ids.
    scale : "auto", "none", "standard" or "counts"
        "standard" gives all columns one spread, and "counts" all rows one total.
    log : "auto", "none" or names of columns
        Those to take logarithms of. "auto" picks the skewed ones, if `scale` is "auto" too.
    fill : "estimate" or "median"
        What a missing number becomes: an estimate from the rest of its row, or its column's median.
    k : int or "auto"
        How many clusters.
    perplexity : float
        About how many neighbours each row attends to.
    pca : int
        Wider data is first reduced to this many principal components; 0 keeps every column.
    iterations : int or "auto"
        "auto" stops when the map has settled.
    metric : "euclidean" or "cosine"
    seed : int
    device : "auto", "cpu", "cuda[:N]" or "opencl[:N]"
    threads : int
        The result is the same for any number.
    delimiter, decimal, header, encoding
        How to read a text file. The first three are found from the file, and the encoding is UTF-8.
    transpose : bool
        The things to compare are the file's columns, not its rows.
    sheet : str
        Of a workbook; by default the first.
    skip : int
        Lines above the table to leave out; by default they are found from the file.
    """
    context = _options.context(device, threads)
    settings = (
        _core.Scale[_options.choice("scale", scale, "auto", "none", "standard", "counts")],
        _options.count_or_auto("k", k),
        _options.number("perplexity", perplexity, 1),
        _options.whole("pca", pca, 0),
        _options.count_or_auto("iterations", iterations),
        _options.metric(metric),
        _options.whole("seed", seed, 0, 2**64 - 1),
        {"auto": None, "none": []}.get(log, [log]) if isinstance(log, str) else _names(log),
        _options.choice("fill", fill, "estimate", "median") == "median",
    )
    reading = {
        "delimiter": delimiter,
        "decimal": decimal,
        "header": header,
        "encoding": encoding,
        "transpose": transpose,
        "sheet": sheet,
        "skip": skip,
    }
    if isinstance(data, str | bytes | os.PathLike):
        table = _read(data, reading, context)
    else:
        for name, value in reading.items():
            if value is not None:
                _options.refuse(name, value, "it is for reading a file")
        table = as_table(data)

    found = _core.map(table, _label_column(table, label), _names(ignore), _names(keep), *settings, context)
    return Map(
        found["positions"],
        found["clusters"],
        [Rule(*fields) for fields in found["rules"]],
        found["adjusted_rand"],
        found["notes"],
        found["device"],
        found["page"],
        found["neighbors_kept"],
        found["has_real_clusters"],
        found["figure_source"],
    )
