"""The extension module, built from src/python. It is private."""

import enum
from collections.abc import Callable
from typing import Any, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

from lanewise._arrays import Array, View

__version__: str

# context.cpp

class Metric(enum.Enum):
    euclidean = 0
    cosine = 1

class Context:
    def __init__(
        self, device: str, threads: int, progress: Callable[[str, float], object] | None = None
    ) -> None: ...

class Report(TypedDict):
    device: str
    stages: dict[str, float]
    notes: list[str]

def devices() -> list[tuple[str, str, str, int, str]]: ...
def vector_targets() -> list[int]: ...
def use_vector_target(target: int) -> None: ...

# extras.cpp

_ExtraReader: TypeAlias = Callable[[str, bytes, str, str, str], tuple[Table | str, list[str]]]

# program.cpp

def run_program(arguments: list[bytes], read_extra: _ExtraReader) -> int: ...

# table.cpp

max_cell_bytes: int
max_columns: int
max_unpacked_bytes: int

class Table:
    def __init__(self, source: str, rows: int) -> None: ...
    def add_numbers(self, names: list[str], numbers: Array) -> None: ...
    def add_sparse(self, names: list[str], transposed: View) -> None: ...
    def annotate_from(self, first: int) -> None: ...
    def add_words(self, name: str, codes: NDArray[np.int32], words: list[str], is_category: bool) -> None: ...
    def names(self) -> list[str]: ...

def read_table(
    path: bytes,
    delimiter: str | None,
    decimal: str | None,
    header: bool | None,
    encoding: str,
    transpose: bool,
    sheet: str,
    skip: int,
    read_extra: _ExtraReader,
    context: Context,
) -> Table: ...

# map.cpp

class Scale(enum.Enum):
    auto = 0
    none = 1
    standard = 2
    counts = 3

class Mapped(Report):
    positions: NDArray[np.float32]
    clusters: NDArray[np.int32]
    rules: list[tuple[int, str, float, float, bool, str, float]]
    adjusted_rand: float | None
    page: str
    neighbors_kept: float
    has_real_clusters: bool
    figure_source: tuple[str, str, list[str], NDArray[np.int32], bool]

def map(
    table: Table,
    label: str,
    ignore: list[str],
    keep: list[str],
    scale: Scale,
    k: int | None,
    perplexity: float,
    pca: int,
    iterations: int | None,
    metric: Metric,
    seed: int,
    log: list[str] | None,
    fills_median: bool,
    context: Context,
) -> Mapped: ...
def figure(
    positions: NDArray[np.float32],
    clusters: NDArray[np.int32],
    rules: list[tuple[str, str, float, float, float | None]],
    neighbors_kept: float | None,
    has_real_clusters: bool | None,
    adjusted_rand: float | None,
    title: str,
    label: str,
    classes: list[str],
    codes: NDArray[np.int32],
    has_ramp: bool,
) -> tuple[bytes, list[str]]: ...
def write_whole(path: bytes, content: bytes) -> None: ...

# tree.cpp

class Criterion(enum.Enum):
    gini = 0
    entropy = 1
    squared_error = 2

class TreeOptions:
    def __init__(
        self,
        criterion: Criterion,
        max_depth: int | None,
        max_leaves: int | None,
        min_split_rows: int,
        min_leaf_rows: int,
        min_leaf_weight: float,
        min_gain: float,
        ccp_alpha: float,
        max_columns: int | None,
        seed: int,
    ) -> None: ...

class Leaves(Report):
    nodes: NDArray[np.uint32]

class Tree:
    def report(self) -> Report: ...
    def set_names(self, columns: list[str], label: str, classes: list[str]) -> None: ...
    def has_categories(self) -> bool: ...
    def leaves(self, data: Table | View, context: Context) -> Leaves: ...
    def fields(self) -> dict[str, Array]: ...
    def answers(self) -> NDArray[np.float64]: ...
    def depth(self) -> int: ...
    def importances(self) -> NDArray[np.float64]: ...
    def pruning_path(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]: ...
    def json(self) -> str: ...
    def text(self, max_depth: int) -> str: ...
    def svg(self, max_depth: int) -> str: ...

def fit_tree(
    data: Table | View, targets: Array, weights: Array | None, options: TreeOptions, context: Context
) -> Tree: ...
def parse_tree(json: str, source: str) -> Tree: ...

# tsne.cpp

class TsneOptions:
    perplexity: float
    pca: int
    iterations: int | None
    metric: Metric
    seed: int
    precomputed: bool
    dimensions: int
    random_init: bool
    exaggeration: float
    learning_rate: float | None
    max_iterations: int
    callback_interval: int

class Places(Report):
    positions: NDArray[np.float32]

class Embedding(Places):
    iterations: int
    stop_reason: str
    kl_divergence: float
    learning_rate: float

class TsneMap:
    def __init__(self, reference: View, positions: Array, options: TsneOptions, context: Context) -> None: ...
    def transform(self, rows: View, context: Context) -> Places: ...
    def report(self) -> Report: ...

def tsne(
    data: View,
    options: TsneOptions,
    init: Array | None,
    callback: Callable[[int, float, NDArray[np.float32]], bool] | None,
    context: Context,
) -> Embedding: ...

# kmeans.cpp

class Clustering(Report):
    labels: NDArray[np.int32]
    centers: NDArray[np.float64]
    inertia: float
    iterations: int

def kmeans(
    data: View,
    k: int,
    init: Array | None,
    starts: int | None,
    max_iterations: int,
    tolerance: float,
    seed: int,
    metric: Metric,
    weights: Array | None,
    context: Context,
) -> Clustering: ...
def assign_to_centers(
    data: View, centers: Array, metric: Metric, weights: Array | None, context: Context
) -> Clustering: ...
def distances_to_centers(
    data: View, centers: Array, metric: Metric, context: Context
) -> NDArray[np.float64]: ...

# align.cpp

class Alphabet(enum.Enum):
    auto = 0
    protein = 1
    dna = 2

class Sequence: ...

class SignificanceOptions:
    def __init__(
        self,
        alphabet: Alphabet,
        matrix: str,
        match: int | None,
        mismatch: int | None,
        gap_open: int | None,
        gap_extend: int | None,
        both_strands: bool,
        shuffles: int | None,
        alpha: float,
        window: int,
        dinucleotide: bool,
        seed: int,
        database_size: float,
        paired: bool,
        keep_shuffled_scores: bool,
    ) -> None: ...

class _SequenceFile(Report):
    sequences: list[Sequence]

class _Pairs(Report):
    pairs: list[list[Any]]

def parse_sequence(name: str, text: str) -> Sequence: ...
def read_sequences(path: bytes, encoding: str, context: Context) -> _SequenceFile: ...
def significance(
    queries: list[Sequence], subjects: list[Sequence], options: SignificanceOptions, context: Context
) -> _Pairs: ...

# nets.cpp

class _NetRun(Report):
    output: str
    interactions: int
    error: str | None
    statistics: tuple[int, int, list[float], int] | None

def run_net(
    source: bytes,
    name: bytes,
    constants: dict[str, int],
    max_memory: int,
    max_interactions: int | None,
    list_items: int,
    seed: int,
    statistics: bool,
    context: Context,
) -> _NetRun: ...

# butterfly.cpp

class LayerShape:
    def __init__(
        self, kind: str, inputs: int, outputs: int, block: int, rank: int, descending: bool, bias: bool
    ) -> None: ...
    def fields(self) -> tuple[str, int, int, int, int, bool, bool]: ...
    def describe(self) -> str: ...
    def factors(self) -> list[tuple[str, tuple[int, ...], int]]: ...

class Runner:
    def __init__(self, device: str, resident: bool, team: int) -> None: ...
    def forward(
        self, shape: LayerShape, rows: int, is_wide: bool, given: list[int], outputs: int, threads: int
    ) -> None: ...
    def backward(
        self,
        shape: LayerShape,
        rows: int,
        is_wide: bool,
        given: list[int],
        output_gradient: int,
        gradients: list[int],
        threads: int,
    ) -> None: ...

class StoredLayer(TypedDict):
    shape: LayerShape
    weights: Array

class FittedLayer(Report, StoredLayer):
    relative_error: float
    low_rank: int
    low_rank_error: float
    worth_it: bool

def fit_butterfly(
    matrix: Array, kind: str, block: int, rank: int, seed: int, context: Context
) -> FittedLayer: ...
def save_narrow_butterfly(shape: LayerShape, weights: Array, path: bytes) -> None: ...
def save_wide_butterfly(shape: LayerShape, weights: Array, path: bytes) -> None: ...
def load_butterfly(path: bytes) -> StoredLayer: ...

class Scene: ...

def make_scene(path: bytes | None, text: str, settings: list[str], seed: int) -> Scene: ...
def run_sim(
    scene: Scene,
    outputs: list[bytes],
    rdf: bytes,
    checkpoint: bytes,
    checkpoint_seconds: float,
    context: Context,
) -> dict[str, Any]: ...

class LiveSimulation:
    def __init__(self, scene: Scene, context: Context) -> None: ...
    def notes(self) -> list[str]: ...
    def device(self) -> str: ...
    def clock(self) -> tuple[int, float]: ...
    def step(self, count: int) -> None: ...
    def observe(self) -> dict[str, float]: ...
    def rdf(self) -> tuple[float, list[float]]: ...
    def save(self, path: bytes) -> None: ...
    def restore(self, path: bytes) -> None: ...
    def views(self) -> dict[str, Any]: ...
    def masses(self) -> list[float]: ...
    def box(self) -> list[float]: ...
    def alive(self) -> list[tuple[int, int]]: ...
