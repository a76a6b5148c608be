"""What the two tree estimators share. They derive from scikit-learn's, whose tools ask for that."""

import math
import sys
import warnings
from functools import cached_property
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.base import clone, is_regressor
from sklearn.tree._tree import NODE_DTYPE, TREE_LEAF, TREE_UNDEFINED, Tree
from sklearn.utils import Bunch, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from lanewise import _core, _options
from lanewise._arrays import Array, View, as_view
from lanewise._estimator import Estimator, as_weights, draw_seed
from lanewise._tables import as_text, is_frame
from lanewise._tree_tables import table_to_fit, table_to_predict

CRITERIA = {
    "gini": _core.Criterion.gini,
    "entropy": _core.Criterion.entropy,
    "log_loss": _core.Criterion.entropy,
    "squared_error": _core.Criterion.squared_error,
    "friedman_mse": _core.Criterion.squared_error,
}


def _one_output(y: Any) -> Array:
    values: Array = np.asarray(y)
    if values.ndim == 2 and values.shape[1] > 1:
        raise ValueError(f"y has {values.shape[1]} columns, but a tree has one output; fit one for each")
    values = column_or_1d(y, warn=True)
    if values.dtype.kind == "O":
        faults = np.flatnonzero(
            [cell is None or str(cell) in ("nan", "inf", "-inf", "<NA>") for cell in values]
        )
    else:
        faults = np.flatnonzero(~np.isfinite(values) if values.dtype.kind == "f" else [])
    if len(faults):
        raise ValueError(f"Input y contains NaN or infinity in row {faults[0] + 1} (counting from 1)")
    return values


def _rows(count: float, rows: int) -> int:
    return int(count) if isinstance(count, Integral) else math.ceil(count * rows)


class TreeEstimator(Estimator):
    criterion: str
    splitter: str
    max_depth: int | None
    min_samples_split: float
    min_samples_leaf: float
    min_weight_fraction_leaf: float
    max_features: float | str | None
    random_state: int | np.random.RandomState | None
    max_leaf_nodes: int | None
    min_impurity_decrease: float
    ccp_alpha: float
    monotonic_cst: Any

    n_outputs_: int
    max_features_: int

    def fit(self, X: Any, y: Any, sample_weight: Any = None, check_input: bool = True) -> Self:
        """Grows the tree on an array, a data frame or a sparse matrix, which is always checked."""
        self._refuse_what_is_not_built()
        # A fit that fails must not leave new classes beside the old tree.
        self.__dict__.pop("_model", None)
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        data, rows = self._training_data(X)
        label = getattr(y, "name", None)
        y = _one_output(y)
        if len(y) != rows:
            raise ValueError(f"y has {len(y)} values for {rows} rows")
        targets, weights, classes = self._targets(y, as_weights(sample_weight, rows))
        model = _core.fit_tree(data, targets, weights, self._tree_options(rows), self._context())
        names = [as_text(name) for name in getattr(self, "feature_names_in_", ())]
        model.set_names(names, as_text(label or "target"), classes)
        self._adopt(model)
        self._keep_report(model.report())
        self.n_outputs_ = 1
        return self

    def _targets(self, y: Array, weights: Array | None) -> tuple[Array, Array | None, list[str]]:
        """Numbers to predict, the rows' final weights, and the classes' names."""
        raise NotImplementedError

    def _refuse_what_is_not_built(self) -> None:
        # scikit-learn's own regressor renames this criterion before it checks it.
        renamed = self.criterion == "friedman_mse" and is_regressor(self)
        (clone(self).set_params(criterion="squared_error") if renamed else self)._validate_params()
        if self.criterion not in CRITERIA:
            _options.refuse("criterion", self.criterion, "lanewise has gini, entropy and squared_error")
        if self.splitter != "best":
            _options.refuse("splitter", self.splitter, "lanewise always finds the best split")
        if self.monotonic_cst is not None:
            _options.refuse("monotonic_cst", self.monotonic_cst, "lanewise has no monotonic constraints")

    def _training_data(self, X: Any) -> tuple[_core.Table | View, int]:
        if is_frame(X) and (table := table_to_fit(X)):
            validate_data(self, X, skip_check_array=True)
            return table, len(X)
        X = self._validate(X, reset=True)
        return as_view(X), X.shape[0]

    def _tree_options(self, rows: int) -> _core.TreeOptions:
        columns, wanted = self.n_features_in_, self.max_features
        if isinstance(wanted, str):
            wanted = int({"sqrt": math.sqrt, "log2": math.log2}[wanted](columns))
        elif wanted is None or not isinstance(wanted, Integral):
            wanted = int((wanted or 1) * columns)
        self.max_features_ = max(1, int(wanted))
        return _core.TreeOptions(
            CRITERIA[self.criterion],
            self.max_depth,
            self.max_leaf_nodes,
            _rows(self.min_samples_split, rows),
            _rows(self.min_samples_leaf, rows),
            float(self.min_weight_fraction_leaf),
            float(self.min_impurity_decrease),
            float(self.ccp_alpha),
            self.max_features_,
            draw_seed(self.random_state),
        )

    def _adopt(self, model: _core.Tree) -> None:
        self._model, self._answers = model, model.answers()
        self.__dict__.pop("tree_", None)

    def _fitted(self) -> _core.Tree:
        check_is_fitted(self)
        return self._model

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def apply(self, X: Any, check_input: bool = True) -> NDArray[np.intp]:
        """Each row's leaf. A data frame's columns are matched by name."""
        model, names = self._fitted(), list(getattr(self, "feature_names_in_", ()))
        if is_frame(X) and list(X.columns) != names and set(X.columns) == set(names):
            X = X[names]
        if model.has_categories():
            validate_data(self, X, reset=False, skip_check_array=True)
            found = model.leaves(table_to_predict(X), self._cpu_context())
        else:
            found = model.leaves(as_view(self._validate(X, reset=False)), self._cpu_context())
        for note in found["notes"]:
            warnings.warn(note, stacklevel=3)
        return found["nodes"].astype(np.intp)

    def decision_path(self, X: Any, check_input: bool = True) -> Any:
        """A sparse matrix with a 1 for each node that a row passes."""
        nodes = self.apply(X)
        fields, rows = self._model.fields(), np.arange(len(nodes))
        parents, splits = np.zeros(len(self._answers), np.intp), np.flatnonzero(fields["left_child"])
        parents[fields["left_child"][splits]] = parents[fields["right_child"][splits]] = splits
        steps = [(rows, nodes)]
        while nodes.any():
            rows, nodes = rows[nodes > 0], parents[nodes[nodes > 0]]
            steps.append((rows, nodes))
        cells = np.hstack(steps)
        return csr_matrix((np.ones(cells.shape[1], np.intp), tuple(cells)), (len(steps[0][0]), len(parents)))

    def get_depth(self) -> int:
        """The most questions that a row can meet."""
        return self._fitted().depth()

    def get_n_leaves(self) -> int:
        """How many leaves there are."""
        check_is_fitted(self)
        return (len(self._answers) + 1) // 2

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's share of what all splits gain."""
        return self._fitted().importances()

    def cost_complexity_pruning_path(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        """`ccp_alphas` at which the tree loses a branch, and the leaves' `impurities` after each."""
        alphas, impurities = (
            clone(self).set_params(ccp_alpha=0.0).fit(X, y, sample_weight)._model.pruning_path()
        )
        return Bunch(ccp_alphas=alphas, impurities=impurities)

    @cached_property
    def tree_(self) -> Any:
        """The tree in scikit-learn's own structure, for `plot_tree` and its like. It is a copy."""
        if self._fitted().has_categories():
            raise AttributeError(
                "scikit-learn's tree_ cannot hold categories; use to_text() or to_svg(), "
                "and method='brute' for partial dependence"
            )
        nodes = np.zeros(len(self._answers), NODE_DTYPE)
        for name, values in self._model.fields().items():
            nodes[name] = values
        leaves = nodes["left_child"] == 0
        nodes["left_child"][leaves] = nodes["right_child"][leaves] = TREE_LEAF
        nodes["feature"][leaves] = nodes["threshold"][leaves] = TREE_UNDEFINED
        tree = Tree(self.n_features_in_, np.array(self._answers.shape[1:], np.intp), 1)
        values = self._answers[:, np.newaxis]
        tree.__setstate__(
            {"max_depth": self.get_depth(), "node_count": len(nodes), "nodes": nodes, "values": values}
        )
        return tree

    def to_text(self, max_depth: int | None = None) -> str:
        """The rules, as `lanewise tree show` prints them."""
        return self._fitted().text(
            sys.maxsize if max_depth is None else _options.whole("max_depth", max_depth, 0)
        )

    def to_svg(self, max_depth: int | None = None) -> str:
        """A picture of the tree."""
        return self._fitted().svg(
            sys.maxsize if max_depth is None else _options.whole("max_depth", max_depth, 0)
        )

    def to_json(self) -> str:
        """The model, as `lanewise tree predict` reads it."""
        return self._fitted().json()

    def __getstate__(self) -> dict[str, Any]:
        state = {
            name: value for name, value in super().__getstate__().items() if name not in ("tree_", "_answers")
        }
        return {**state, "_model": self._model.json()} if "_model" in state else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_model" in state:
            self._adopt(_core.parse_tree(state["_model"], "the pickle"))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = False
        if tags.classifier_tags:
            tags.classifier_tags.multi_label = False
        return tags
