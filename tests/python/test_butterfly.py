import json
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import scipy.linalg
import scipy.sparse
import scipy.sparse.linalg
from dense_layers import dense, distance

import lanewise
from lanewise import Butterfly, _core, _layers

KINDS = ["butterfly", "rotation", "monarch", "pixelfly", "lowrank"]
SHAPES = [(1, 1), (2, 2), (64, 64), (50, 130), (300, 20), (256, 256)]


def random_layer(kind, shape, dtype=np.float64, descending=False, bias=False):
    draw = np.random.default_rng(0)
    wanted = _layers.layout(_layers.completed(kind, shape[1], shape[0], None, None, descending, bias)).factors
    factors = {factor.name: draw.normal(size=factor.axes).astype(dtype) for factor in wanted}
    return Butterfly(shape, factors, kind, descending=descending)


def normal(*shape):
    return np.random.default_rng(1).normal(size=shape)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 2e-6), (np.float64, 1e-14)])
def test_products_match_the_dense_ones(kind, dtype, tolerance):
    for shape in SHAPES:
        layer = random_layer(kind, shape, dtype, bias=True)
        matrix, rows = dense(shape, layer.factors), normal(2, 5, shape[1]).astype(dtype)
        assert layer.apply(rows).dtype == dtype
        assert distance(layer.apply(rows), rows @ matrix.T + layer.factors["bias"]) < tolerance
        assert distance(layer.toarray(), matrix) < tolerance
        assert distance(layer @ rows[0].T, matrix @ rows[0].T) < tolerance
        assert distance(layer.T @ matrix[:, 0], matrix.T @ matrix[:, 0]) < tolerance


def test_it_serves_scipy():
    layer = random_layer("rotation", (128, 128), descending=True)
    matrix, column = dense(layer.shape, layer.factors, descending=True), normal(128)
    assert distance(scipy.sparse.linalg.lsqr(layer, matrix @ column)[0], column) < 1e-10
    assert distance(layer @ (column + 2j * column[::-1]), matrix @ (column + 2j * column[::-1])) < 1e-14
    assert distance(layer @ scipy.sparse.eye(128, 3).tocsr(), matrix[:, :3]) < 1e-14
    assert distance(normal(4, 128) @ layer, normal(4, 128) @ matrix) < 1e-14
    wide = random_layer("monarch", (50, 130))
    largest = scipy.sparse.linalg.svds(wide, 1, return_singular_vectors=False, random_state=0)
    assert largest == pytest.approx(np.linalg.norm(dense(wide.shape, wide.factors), 2))


def test_any_layout_of_the_rows_gives_the_same():
    layer, rows = random_layer("butterfly", (64, 64)), np.arange(6 * 64).reshape(6, 64) % 7
    wanted = layer.apply(rows.astype(float))
    for same in [rows, rows.tolist(), np.asfortranarray(rows), rows.astype(">f8"), rows.repeat(2, 1)[:, ::2]]:
        assert np.array_equal(layer.apply(same), wanted)
    assert layer.apply(rows[:0]).shape == (0, 64)


@pytest.mark.parametrize("kind", ["butterfly", "monarch"])
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-6), (np.float64, 1e-14)])
def test_hadamard_is_recovered(kind, dtype, tolerance):
    matrix = scipy.linalg.hadamard(512, dtype)
    fit = Butterfly.fit(matrix, kind)
    assert fit.dtype == dtype and fit.worth_it and not fit.notes
    assert max(fit.relative_error, distance(dense(fit.shape, fit.factors), matrix)) < tolerance
    assert fit.low_rank_error == pytest.approx(np.sqrt(1 - fit.low_rank / 512))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("kind", "descending"),
    [("butterfly", False), ("butterfly", True), ("monarch", False), ("lowrank", False)],
)
def test_a_random_layer_is_recovered(kind, descending, shape):
    matrix = dense(shape, random_layer(kind, shape, descending=descending).factors, descending)
    for scale in (1, 1e-200, 1e200):
        fit = Butterfly.fit(scale * matrix, kind)
        assert max(fit.relative_error, distance(fit.toarray() / scale, matrix)) < 1e-12


def test_noise_is_not_fitted_and_a_pixelfly_is():
    exact = random_layer("butterfly", (256, 256)).toarray()
    noisy = exact + 0.01 * exact.std() * normal(256, 256)
    assert distance(Butterfly.fit(noisy).toarray(), exact) < 0.005
    pixelfly = random_layer("pixelfly", (512, 512)).toarray()
    assert distance(Butterfly.fit(pixelfly, "pixelfly").toarray(), pixelfly) < 1e-6


@pytest.mark.parametrize("kind", ["butterfly", "monarch", "pixelfly", "lowrank"])
def test_a_gaussian_matrix_reports_its_large_error(kind):
    matrix = normal(256, 256)
    fit = Butterfly.fit(matrix, kind)
    assert fit.relative_error == pytest.approx(distance(fit.toarray(), matrix)) and fit.relative_error > 0.6
    assert not fit.worth_it and "Not worth it" in fit.notes[0] and "not worth it" in repr(fit)
    spectrum = np.linalg.svd(matrix, compute_uv=False)
    best = np.linalg.norm(spectrum[fit.low_rank :]) / np.linalg.norm(spectrum)
    assert best <= fit.low_rank_error < 1.005 * best
    assert fit.low_rank * 512 <= fit.parameters < (fit.low_rank + 1) * 512


def test_monarchs_fit_is_the_best_one():
    matrix = normal(64, 64)
    slices = matrix.reshape(8, 8, 8, 8).transpose(1, 2, 0, 3)
    best = np.linalg.norm(np.linalg.svd(slices, compute_uv=False)[..., 1:]) / np.linalg.norm(matrix)
    assert Butterfly.fit(matrix, "monarch").relative_error == pytest.approx(best, rel=1e-4)


def test_it_says_what_would_serve_better():
    assert "Take the kind lowrank" in Butterfly.fit(normal(256, 3) @ normal(3, 256)).notes[0]
    assert "Keep the matrix" in Butterfly.fit(scipy.linalg.hadamard(4)).notes[0]
    assert Butterfly.fit(np.zeros((64, 64))).relative_error == 0


def test_threads_change_nothing():
    matrix = normal(300, 200)
    one, three = (Butterfly.fit(matrix, "pixelfly", threads=n) for n in (1, 3))
    assert np.array_equal(one.apply(matrix, threads=1), three.apply(matrix, threads=3))


@pytest.mark.parametrize("kind", KINDS)
def test_files_are_safetensors_both_ways(kind, tmp_path):
    layer, path = random_layer(kind, (50, 130), np.float32, bias=True), tmp_path / "layer.safetensors"
    layer.save(path)
    tensors = safetensors.numpy.load_file(path)
    assert np.array_equal(dense(layer.shape, tensors), dense(layer.shape, layer.factors))
    with safetensors.safe_open(path, "np") as stored:
        metadata = stored.metadata()
    safetensors.numpy.save_file(tensors, path, metadata)
    assert np.array_equal(Butterfly.load(path).apply(normal(130)), layer.apply(normal(130)))


def test_the_first_format_opens():
    folder = Path(__file__).resolve().parents[1] / "cli" / "models"
    known = json.loads((folder / "layers-1.json").read_text())
    assert len(known) == 5
    for name, outputs in known.items():
        assert Butterfly.load(folder / name).apply(np.arange(6)) == pytest.approx(outputs, rel=1e-5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Butterfly.fit(normal(8)), "two axes"),
        (lambda: Butterfly.fit(np.full((4, 4), np.nan)), "row 1"),
        (lambda: Butterfly.fit(np.eye(4) * 1j), "complex"),
        (lambda: Butterfly.fit(np.eye(4), "rotation"), "must be 'butterfly' or 'monarch' or"),
        (
            lambda: _core.fit_butterfly(np.eye(4), "rotation", 0, 0, 0, _core.Context("cpu", 1)),
            "cannot be fitted",
        ),
        (lambda: Butterfly.fit(np.eye(4), "fly"), "kind"),
        (lambda: Butterfly.fit(np.eye(8), "monarch", block=3), "power of two"),
        (lambda: Butterfly.fit(np.eye(8), rank=2), "option of pixelfly and lowrank"),
        (lambda: Butterfly((4, 4), {"levels": np.ones((1, 2, 2, 8))}), r"\(1, 2, 2, 4\)"),
        (lambda: Butterfly((4, 4), {"levels": np.full((1, 2, 2, 4), np.nan)}), "NaN"),
        (lambda: Butterfly((4, 2**21), {}), "from 1 to 1048576"),
        (lambda: random_layer("monarch", (8, 8)).apply(np.ones((8, 3))), "must be 8 long"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_a_device_gives_the_cpus_results():
    layer, rows = random_layer("butterfly", (50, 130), np.float32, bias=True), normal(9, 130)
    assert distance(layer.apply(rows, device="opencl"), layer.apply(rows)) < 2e-6


def test_the_extra_is_named_where_pytorch_is_missing(python):
    script = """
        import sys
        sys.modules["torch"] = None
        try:
            import lanewise.torch
        except ModuleNotFoundError as error:
            print(error)
    """
    assert "lanewise[torch]" in python(script) and "torch" not in lanewise.__all__
