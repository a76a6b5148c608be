"""Runs one peer with its default settings: THREADS NAME INPUT [OUTPUT]. Prints JSON."""

import importlib
import json
import sys
import time

import numpy as np

MODULES = {
    "openTSNE": "openTSNE",
    "scikit-learn": "sklearn.manifold",
    "oneDAL": "sklearnex.manifold",
    "pandas": "pandas",
}


def main(threads: str, name: str, source: str, output: str = "") -> None:
    module = importlib.import_module(MODULES[name])
    if name == "pandas":
        start = time.perf_counter()
        rows = len(module.read_csv(source))
        print(json.dumps({"seconds": time.perf_counter() - start, "rows": rows}))
        return
    data = np.load(source)
    start = time.perf_counter()
    fitted = module.TSNE(n_jobs=int(threads), random_state=0).fit(data)
    seconds = time.perf_counter() - start
    positions, divergence = (
        (fitted, fitted.kl_divergence) if name == "openTSNE" else (fitted.embedding_, fitted.kl_divergence_)
    )
    np.save(output, np.asarray(positions))
    print(json.dumps({"seconds": seconds, "kl_divergence": float(divergence)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
