"""Structured layers for NumPy and SciPy."""

import math
import os
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.linalg import LinearOperator

from lanewise import _core, _layers, _options
from lanewise._arrays import Array, as_dense, is_sparse
from lanewise._pickles import stamp, unstamp


def _real_array(name: str, values: Any) -> Array:
    if isinstance(values, str | os.PathLike):
        raise TypeError(f"{name} must be an array, and not a path; load it first, as with numpy.load")
    array = np.asarray(values.toarray() if is_sparse(values) else values)
    if array.dtype.kind == "c":
        raise TypeError(f"{name} is complex, and a layer's weights are real; take its two parts one by one")
    return as_dense(array)


class Butterfly(LinearOperator):
    """A matrix of `shape` (outputs, inputs) that is stored as a few sparse factors.

    `fit` makes one from a matrix, and `load` from a file. `layer @ columns`, `layer.T` and
    SciPy's solvers use the matrix; `layer.apply(rows)` is a linear layer, and adds the bias if there is one.
    `factors` maps the names in docs/butterfly.md to arrays. After a fit, `relative_error`, `low_rank`,
    `low_rank_error`, `worth_it` and `notes` tell how it went; otherwise they are None.
    """

    __module__ = "lanewise"

    relative_error: float | None = None
    low_rank: int | None = None
    low_rank_error: float | None = None
    worth_it: bool | None = None
    notes: list[str] | None = None

    def __init__(
        self,
        shape: tuple[int, int],
        factors: Mapping[str, ArrayLike],
        kind: str = "butterfly",
        *,
        block: int | None = None,
        rank: int | None = None,
        descending: bool = False,
    ) -> None:
        outputs, inputs = shape
        given = {name: _real_array(f"'{name}'", values) for name, values in factors.items()}
        widths = {name: values.shape[-1] for name, values in given.items() if values.ndim > 0}
        block, rank = block or widths.get("first"), rank or widths.get("down")
        self._layer = _layers.completed(kind, inputs, outputs, block, rank, descending, "bias" in factors)
        wanted = {factor.name: factor.axes for factor in _layers.layout(self._layer).factors}
        if (found := {name: values.shape for name, values in given.items()}) != wanted:
            raise ValueError(f"a {_layers.describe(self._layer)} has the factors {wanted}, not {found}")
        for name, values in given.items():
            if not np.isfinite(values).all():
                raise ValueError(
                    f"'{name}' has weights that are NaN or infinite; fit or train the layer again"
                )
        dtype = np.result_type(np.float32, *given.values())
        self._weights = np.concatenate([given[name].ravel() for name in wanted], dtype=dtype)
        super().__init__(dtype, (self._layer.outputs, self._layer.inputs))

    @classmethod
    def fit(
        cls,
        matrix: ArrayLike,
        kind: str = "butterfly",
        *,
        block: int | None = None,
        rank: int | None = None,
        seed: int = 0,
        threads: int | None = None,
    ) -> Self:
        """The kind is "butterfly", "monarch", "pixelfly" or "lowrank". Look at `worth_it` afterwards."""
        values = _real_array("the matrix", matrix)
        if values.ndim != 2:
            raise ValueError(f"a matrix has two axes, outputs and inputs, not the shape {values.shape}")
        found = _core.fit_butterfly(
            values,
            _options.choice("kind", kind, "butterfly", "monarch", "pixelfly", "lowrank"),
            _layers.size_or_default("block", block),
            _layers.size_or_default("rank", rank),
            _options.whole("seed", seed, 0),
            _options.context("cpu", threads),
        )
        layer = cls._from_weights(_layers.Shape(*found["shape"].fields()), found["weights"])
        layer.relative_error, layer.worth_it = found["relative_error"], found["worth_it"]
        layer.low_rank, layer.low_rank_error = found["low_rank"], found["low_rank_error"]
        layer.notes = found["notes"]
        return layer

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        _options.require_file(path)
        found = _core.load_butterfly(os.fsencode(path))
        return cls._from_weights(_layers.Shape(*found["shape"].fields()), found["weights"])

    def save(self, path: str | os.PathLike[str]) -> None:
        """As safetensors."""
        write = _core.save_wide_butterfly if self._weights.itemsize == 8 else _core.save_narrow_butterfly
        write(_layers.layout(self._layer).native, self._weights, os.fsencode(path))

    @property
    def kind(self) -> str:
        return self._layer.kind

    @property
    def parameters(self) -> int:
        return self._weights.size

    @property
    def factors(self) -> Mapping[str, Array]:
        return MappingProxyType(_split(self._layer, self._weights))

    def apply(self, rows: ArrayLike, *, device: str = "cpu", threads: int | None = None) -> Array:
        """Takes the inputs along the last axis to the outputs. A device computes in float32."""
        device = _options.device(device)
        return self._pass(rows, False, True, "cpu" if device == "auto" else device, threads)

    def toarray(self) -> Array:
        outputs, inputs = self.shape
        units = np.eye(min(outputs, inputs), dtype=self.dtype)
        return self._pass(units, True) if outputs <= inputs else self._pass(units, False).T

    def _matmat(self, columns: Any) -> Array:
        return self._pass(columns.T, False).T

    def _rmatmat(self, columns: Any) -> Array:
        return self._pass(columns.T, True).T

    def _matvec(self, column: Array) -> Array:
        return self._pass(np.ravel(column), False)

    def _rmatvec(self, column: Array) -> Array:
        return self._pass(np.ravel(column), True)

    def _pass(
        self, rows: Any, back: bool, with_bias: bool = False, device: str = "cpu", threads: int | None = None
    ) -> Array:
        if np.iscomplexobj(rows):
            rows = np.asarray(rows.toarray() if is_sparse(rows) else rows)
            real = self._pass(rows.real, back, with_bias, device, threads)
            return real + 1j * self._pass(rows.imag, back, False, device, threads)
        rows = _real_array("the rows", rows)
        takes, gives = self.shape if back else self.shape[::-1]
        if rows.shape[-1:] != (takes,):
            raise ValueError(
                f"this is a {_layers.describe(self._layer)}, so the last axis must be {takes} long; "
                f"the rows have the shape {rows.shape}"
            )
        dtype = np.promote_types(rows.dtype, self.dtype) if device == "cpu" else np.dtype(np.float32)
        rows, weights = np.ascontiguousarray(rows, dtype), self._weights.astype(dtype, copy=False)
        results = np.empty((*rows.shape[:-1], gives), dtype)
        layout = _layers.layout(self._layer)
        given, address = [0] * 5, weights.ctypes.data
        for factor in layout.factors:
            given[factor.place] = address if with_bias or factor.place != _layers.BIAS else 0
            address += math.prod(factor.axes) * dtype.itemsize
        runner, threads = _layers.runner(device), _options.thread_count(threads)
        count, is_wide = rows.size // takes, dtype.itemsize == 8
        if back:
            wanted = [0, 0, 0, 0, results.ctypes.data]
            runner.backward(layout.native, count, is_wide, given, rows.ctypes.data, wanted, threads)
        else:
            given[_layers.ROWS] = rows.ctypes.data
            runner.forward(layout.native, count, is_wide, given, results.ctypes.data, threads)
        return results

    @classmethod
    def _from_weights(cls, shape: _layers.Shape, weights: Array) -> Self:
        return cls(
            (shape.outputs, shape.inputs),
            _split(shape, weights),
            shape.kind,
            block=shape.block or None,
            rank=shape.rank or None,
            descending=shape.descending,
        )

    def __repr__(self) -> str:
        error = "" if self.relative_error is None else f", relative error {self.relative_error:.3g}"
        verdict = ", not worth it" if self.worth_it is False else ""
        return f"<Butterfly: {_layers.describe(self._layer)}, {self.parameters} weights{error}{verdict}>"

    def __getstate__(self) -> dict[str, Any]:
        fit = {name: getattr(self, name) for name in _FIT_FIELDS}
        return stamp({"layer": tuple(self._layer), "weights": self._weights, "fit": fit}, 1)

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = unstamp(state, 1, self)
        self.__dict__.update(
            vars(self._from_weights(_layers.Shape(*state["layer"]), state["weights"])), **state["fit"]
        )


_FIT_FIELDS = ("relative_error", "low_rank", "low_rank_error", "worth_it", "notes")


def _split(shape: _layers.Shape, weights: Array) -> dict[str, Array]:
    factors = _layers.layout(shape).factors
    parts = np.split(weights, np.cumsum([math.prod(factor.axes) for factor in factors])[:-1])
    return {factor.name: part.reshape(factor.axes) for factor, part in zip(factors, parts, strict=True)}
