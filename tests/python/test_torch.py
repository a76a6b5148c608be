"""`./dev test` runs these in PyTorch's environment."""

import copy
import io
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import scipy.linalg
import torch
from dense_layers import dense, distance
from torch import nn
from torch.autograd import forward_ad

import lanewise.torch as lt
from lanewise import Butterfly, _core, _layers, devices

LAYERS = {
    "butterfly": lt.ButterflyLinear,
    "rotation": partial(lt.ButterflyLinear, angles=True),
    "monarch": lt.MonarchLinear,
    "pixelfly": partial(lt.PixelflyLinear, block=2, rank=2),
    "lowrank": partial(lt.LowRankLinear, rank=3),
}
every_kind = pytest.mark.parametrize("make", LAYERS.values(), ids=LAYERS)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(params=_core.vector_targets())
def target(request):
    _core.use_vector_target(request.param)
    yield
    _core.use_vector_target(0)


def check_gradients(layer, rows, **tolerances):
    names = [name for name, _ in layer.named_parameters()]

    def call(rows, *factors):
        return torch.func.functional_call(layer, dict(zip(names, factors, strict=True)), (rows,))

    assert torch.autograd.gradcheck(call, (rows.requires_grad_(), *layer.parameters()), **tolerances)


def check_outputs(layer, rows, tolerance):
    factors = {name: values.detach().cpu().numpy() for name, values in layer.named_parameters()}
    matrix = dense((layer.out_features, layer.in_features), factors)
    wanted = rows.detach().cpu().numpy() @ matrix.T + factors["bias"]
    assert distance(layer(rows).detach().cpu().numpy(), wanted) < tolerance


@every_kind
def test_gradcheck_on_every_vector_target(make, target):
    for inputs, outputs, is_large in [(7, 11, False), (16, 5, False), (200, 300, True)]:
        layer, rows = make(inputs, outputs).double(), torch.randn(2, 19 if is_large else 2, inputs).double()
        check_outputs(layer, rows, 1e-14)
        check_outputs(copy.deepcopy(layer).float(), rows.float(), 2e-6)
        check_gradients(layer, rows, fast_mode=is_large)


@every_kind
@pytest.mark.filterwarnings("ignore:Input #")
@pytest.mark.parametrize("device", [d.id for d in devices() if ":" in d.id and not d.problem])
def test_gradcheck_on_every_device(make, device, monkeypatch):
    """Devices compute in float32, so the steps are long. An output is linear in each weight but an angle."""
    layer, rows = make(7, 11), torch.randn(2, 7)
    if device.startswith("cuda") and torch.cuda.is_available():
        layer, rows = layer.to(device), rows.to(device)
    else:
        runner = _layers.runner(device)
        monkeypatch.setattr(_layers, "runner", lambda *_: runner)
    check_outputs(layer, rows, 2e-6)
    check_gradients(layer, rows, eps=1e-2, atol=1e-4, rtol=1e-3)


@every_kind
def test_it_stands_in_for_linear(make):
    layer = make(24, 40)
    linear = nn.Linear(24, 40)
    linear.load_state_dict({"weight": layer.weight, "bias": layer.bias})
    for rows in [
        torch.randn(24),
        torch.randn(0, 24),
        torch.randn(24, 5).T,
        torch.randn(1, 24).expand(3, 2, 24),
    ]:
        torch.testing.assert_close(layer(rows), linear(rows))
        gradients = [
            torch.autograd.grad(f(rows.requires_grad_()).sum(), [rows, f.bias]) for f in (layer, linear)
        ]
        torch.testing.assert_close(*gradients)
    assert make(24, 40, bias=False).bias is None
    assert make(24, 40, device="meta")(torch.empty(3, 24, device="meta")).shape == (3, 40)
    with torch.autocast("cpu"):
        assert {layer(torch.ones(24, dtype=d)).dtype for d in (torch.float32, torch.bfloat16)} == {
            torch.bfloat16
        }
    narrow = make(40, 24, bias=False)
    torch.testing.assert_close(narrow.weight, narrow(torch.eye(40)).T)
    assert 0.7 < make(512, 512)(torch.randn(64, 512)).std() < 1.4


@every_kind
def test_a_gradient_penalty_has_its_gradients_and_the_rest_is_refused(make):
    layer, rows = make(5, 6).double(), torch.randn(3, 5).double().requires_grad_()

    def slopes(rows, *_):
        return torch.autograd.grad(layer(rows).tanh().sum(), rows, create_graph=True)[0]

    assert torch.autograd.gradcheck(slopes, (rows, *layer.parameters()))
    assert torch.autograd.gradgradcheck(slopes, (rows,))
    by_weights = torch.autograd.grad(layer(rows).tanh().sum(), list(layer.parameters()), create_graph=True)
    with pytest.raises(RuntimeError, match="weights' gradients"):
        torch.autograd.grad(by_weights[0].sum(), rows, allow_unused=True)
    with torch.no_grad(), forward_ad.dual_level(), pytest.raises(NotImplementedError):
        layer(forward_ad.make_dual(rows, rows))


@pytest.mark.parametrize("kind", ["butterfly", "monarch", "pixelfly", "lowrank"])
def test_the_fit_of_zeros_can_learn(kind):
    model = nn.Sequential(nn.Linear(128, 128, bias=False))
    nn.init.zeros_(model[0].weight)
    lt.replace_linear(model, kind, fit=True)
    model(torch.randn(8, 128)).sum().backward()
    assert not model[0].weight.any() and list(model.parameters())[-1].grad.any()


def test_no_tensor_is_copied_and_only_the_input_is_kept(monkeypatch):
    layer, rows, seen = lt.ButterflyLinear(64, 64), torch.randn(5, 64), []

    class Spy:
        def forward(self, *arguments):
            seen.extend([*arguments[3], arguments[4]])

    monkeypatch.setattr(_layers, "runner", lambda *_, **__: Spy())
    outputs = layer(rows)
    own = [tensor.data_ptr() for tensor in (layer.levels, layer.bias, rows, outputs)]
    assert [address for address in seen if address] == own
    assert {tensor.data_ptr() for tensor in outputs.grad_fn.saved_tensors} == set(own[:3])


@every_kind
def test_it_is_stored_and_loaded(make, tmp_path):
    layer, fresh, rows, stream = make(24, 40), make(24, 40), torch.randn(3, 24), io.BytesIO()
    torch.save(layer.state_dict(), stream)
    fresh.load_state_dict(torch.load(io.BytesIO(stream.getvalue())))
    layer.save(tmp_path / "layer.safetensors")
    for same in (fresh, copy.deepcopy(layer), lt.load(tmp_path / "layer.safetensors")):
        assert torch.equal(same(rows), layer(rows))
    assert np.array_equal(Butterfly.load(tmp_path / "layer.safetensors").apply(rows), layer(rows).detach())


def test_the_first_format_opens():
    stored = torch.load(Path(__file__).with_name("pickles") / "torch-1.pickle", weights_only=False)
    fresh = nn.Sequential(*(make(6, 6) for make in LAYERS.values()))
    fresh.load_state_dict(stored["state"])
    for model in (fresh, stored["model"]):
        torch.testing.assert_close(model(stored["rows"]), stored["outputs"])


def test_bad_input_names_its_cause():
    layer = lt.ButterflyLinear(8, 8)
    with pytest.raises(RuntimeError, match=r"must be 8 long.*\(8, 3\)"):
        layer(torch.ones(8, 3))
    with pytest.raises(RuntimeError, match=r"float64.*float32"):
        layer(torch.ones(8).double())
    state = layer.state_dict()
    with pytest.raises(RuntimeError, match="NaN"):
        layer.load_state_dict({**state, "levels": state["levels"] * torch.nan})
    with pytest.raises(RuntimeError, match=r"size mismatch.*\[8, 8\].*\[7, 8\]"):
        lt.ButterflyLinear(7, 8).load_state_dict(state)
    state._metadata[""]["version"] = 2
    with pytest.raises(RuntimeError, match="newer lanewise"):
        layer.load_state_dict(state)
    layer.levels = nn.Parameter(torch.ones(3))
    with pytest.raises(RuntimeError, match=r"'levels' must be \(1, 3, 2, 8\) of"):
        layer(torch.ones(8))


@pytest.mark.parametrize("kind", LAYERS)
def test_one_call_swaps_a_model_which_then_learns(kind):
    model = nn.Sequential(nn.Linear(128, 256), nn.ReLU(), nn.Linear(256, 2))
    assert lt.replace_linear(model, kind) == ["0"]
    rows, optimiser = torch.randn(512, 128), torch.optim.Adam(model.parameters(), 0.02)
    labels, start = (rows[:, 0] * rows[:, 1] > 0).long(), copy.deepcopy(model[0])
    for _ in range(60):
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(rows), labels).backward()
        optimiser.step()
    assert (model(rows).argmax(1) == labels).float().mean() > 0.97
    assert not any(map(torch.equal, start.parameters(), model[0].parameters()))


def test_a_swap_can_keep_the_weights_and_warns_where_it_cannot():
    model, rows = nn.Sequential(nn.Linear(128, 128), nn.Linear(128, 128)), torch.randn(4, 128)
    model[0].weight.data = torch.from_numpy(scipy.linalg.hadamard(128, np.float32)) / 12
    wanted = model[0](rows)
    with pytest.warns(UserWarning, match="^1: Not worth it"):
        lt.replace_linear(model, fit=True)
    torch.testing.assert_close(model[0](rows), wanted)


def test_a_swap_leaves_shared_and_skipped_weights():
    model = nn.ModuleDict({name: nn.Linear(128, 128) for name in "abcd"} | {"words": nn.Embedding(128, 128)})
    model["a"].weight, model["again"] = model["words"].weight, model["c"]
    model["d"].register_forward_hook(print)
    model["c"].weight.requires_grad_(False)
    assert lt.replace_linear(model, skip=["b"]) == ["c", "again"] and model["again"] is model["c"]
    assert model["c"].bias.requires_grad and not model["c"].levels.requires_grad


def test_a_transformer_uses_the_new_layers_in_evaluation_too():
    layer = nn.TransformerEncoderLayer(128, 4, 256, dropout=0, batch_first=True)
    model, rows = nn.TransformerEncoder(layer, 2), torch.randn(2, 5, 128)
    assert len(lt.replace_linear(model, "monarch")) == 4
    wanted = model(rows)
    with torch.no_grad():
        torch.testing.assert_close(model.eval()(rows), wanted)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    "record",
    [
        lambda model, _: torch.compile(model, backend="aot_eager", fullgraph=True),
        lambda model, rows: torch.export.export(model, (rows,)).module(),
        torch.jit.trace,
    ],
)
def test_a_recorded_model_gives_the_same(record):
    model = nn.Sequential(lt.ButterflyLinear(16, 20), nn.ReLU(), lt.PixelflyLinear(20, 9, bias=False))
    rows = torch.randn(3, 16, requires_grad=True)
    found = [f(rows) for f in (model, record(model, torch.zeros(3, 16)))]
    torch.testing.assert_close(*found)
    torch.testing.assert_close(*(torch.autograd.grad(y.sum(), [rows, *model.parameters()]) for y in found))


def test_the_manuals_example_runs():
    manual = (Path(__file__).resolve().parents[2] / "docs/butterfly.md").read_text()
    names = {}
    exec(manual.partition("```python\n")[2].partition("```")[0], names)
    assert isinstance(names["model"][0], lt.ButterflyLinear)
