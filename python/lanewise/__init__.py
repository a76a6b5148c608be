"""t-SNE, k-means and trees in place of scikit-learn's; alignment, nets, butterfly layers and physics."""

from importlib import import_module
from typing import TYPE_CHECKING

# A name is imported on first use: scikit-learn takes a second to load, and only the estimators need it.
_MODULES = {
    "Butterfly": "_butterfly",
    "DecisionTreeClassifier": "_tree",
    "DecisionTreeRegressor": "_tree",
    "Device": "_devices",
    "KMeans": "_kmeans",
    "Map": "_map",
    "Rule": "_map",
    "Significance": "_align",
    "TSNE": "_tsne",
    "__version__": "_core",
    "devices": "_devices",
    "map": "_map",
    "nets": "nets",
    "significance": "_align",
    "sim": "sim",
    "torch": "torch",
}
# Without torch, which is an extra.
__all__ = [
    "TSNE",
    "Butterfly",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "Device",
    "KMeans",
    "Map",
    "Rule",
    "Significance",
    "__version__",
    "devices",
    "map",
    "nets",
    "significance",
    "sim",
]

if TYPE_CHECKING:
    from lanewise import nets, sim
    from lanewise._align import Significance, significance
    from lanewise._butterfly import Butterfly
    from lanewise._core import __version__
    from lanewise._devices import Device, devices
    from lanewise._kmeans import KMeans
    from lanewise._map import Map, Rule, map
    from lanewise._tree import DecisionTreeClassifier, DecisionTreeRegressor
    from lanewise._tsne import TSNE
else:

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module 'lanewise' has no attribute {name!r}")
        module = import_module(f"lanewise.{_MODULES[name]}")
        return module if name == _MODULES[name] else getattr(module, name)

    def __dir__():
        return __all__
