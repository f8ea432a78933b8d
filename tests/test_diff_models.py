"""diff of checkpoints and of nested dicts."""

import resource

import numpy as np
import pytest
import ulpsum
from conftest import ulpsum_json, words
from safetensors.numpy import save_file

RNG = np.random.default_rng(1)
WEIGHTS = {f"layer.{k}.weight": RNG.normal(size=(20, 30)).astype("f4") for k in range(12)}
EXTRAS = {"steps": np.array(7), "mask": np.array([True, False])}


def changed():
    b = {name: np.nextafter(x, 9) for name, x in WEIGHTS.items()} | EXTRAS
    b["layer.2.weight"] *= 1.01
    b["layer.10.weight"][3, 4] = 100
    b["layer.5.weight"] = b["layer.5.weight"].T.copy()
    b["head"] = b.pop("layer.11.weight")
    return b


@pytest.fixture(params=["npz", "compressed", "safetensors"])
def checkpoint(request, tmp_path):
    def write(name, arrays):
        if request.param == "safetensors":
            save_file(arrays, tmp_path / f"{name}.safetensors")
            return tmp_path / f"{name}.safetensors"
        (np.savez if request.param == "npz" else np.savez_compressed)(tmp_path / f"{name}.npz", **arrays)
        return tmp_path / f"{name}.npz"

    return write


def test_each_array_gets_a_line(checkpoint):
    paths = checkpoint("a", WEIGHTS | EXTRAS), checkpoint("b", changed())
    found = ulpsum_json("diff", *paths, status=1)
    verdicts = {line["name"]: line["verdict"] for line in found["arrays"]}
    assert [verdicts[f"layer.{k}.weight"] for k in (0, 2, 10)] == ["rounding", "systematic", "unexplained"]
    assert verdicts["steps"] == verdicts["mask"] == "identical"
    assert found["first"] == "layer.2.weight"
    assert found["shapes_differ"] == ["layer.5.weight"]
    assert (found["only_in_a"], found["only_in_b"]) == (["layer.11.weight"], ["head"])
    report = words("diff", *paths, status=1)
    assert "The first is layer.2.weight" in report
    assert "(20, 30) and (30, 20)" in report
    assert ulpsum_json("diff", paths[0], paths[0])["verdict"] == "identical"


def test_a_missing_name_alone_is_a_fault(checkpoint):
    paths = checkpoint("a", WEIGHTS), checkpoint("b", WEIGHTS | EXTRAS)
    assert ulpsum_json("diff", *paths, status=1)["verdict"] == "mismatched"


def test_large_files_are_not_held_in_memory(tmp_path):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (100 << 20, 100 << 20))

    paths = tmp_path / "a.npy", tmp_path / "b.npy"
    for last, path in enumerate(paths):
        np.lib.format.open_memmap(path, "w+", "f4", (1 << 13, 1 << 13))[-1, -1] = last + 0.5
    assert ulpsum_json("diff", *paths, status=1, preexec_fn=limit_memory)["differing"] == 1


def test_nested_dicts_and_lists():
    found = ulpsum.diff(WEIGHTS | EXTRAS, changed())
    assert (found.ok, found.first) == (False, "layer.2.weight")
    assert found.arrays["layer.10.weight"].worst[0] == (3, 4)
    assert found.arrays["head"].verdict == found.arrays["layer.5.weight"].verdict == "mismatched"

    def nest(last, name="adam"):
        return {
            "name": name,
            "none": None,
            "rate": 0.1,
            "big": 2**70,
            "state": [{"m": [1.0, last]}, (EXTRAS,)],
        }

    assert ulpsum.diff(nest(2.0), nest(2.0)).verdict == "identical"
    assert ulpsum.diff(nest(2.0), nest(2.5)).first == "state.0.m"
    assert not ulpsum.diff(nest(2.0), nest(2.0, "sgd")).ok
    assert not ulpsum.diff({"x": {"y": 1.0}}, {"x": np.ones(1)}).ok
    assert ulpsum.diff(nest(2.0), nest(2.5), reference=nest(2.4)).arrays["state.0.m"].nearer == "b"
    with pytest.raises(TypeError, match="one of each"):
        ulpsum.diff(WEIGHTS, np.ones(3))


def test_a_nest_that_holds_itself_is_refused():
    endless = {}
    endless["again"] = endless
    with pytest.raises(TypeError, match="32 deep"):
        ulpsum.diff(endless, endless)


def test_pytorch_models():
    torch = pytest.importorskip("torch")
    model = torch.nn.Sequential(torch.nn.Linear(8, 8), torch.nn.BatchNorm1d(8))
    before = {name: x.clone() for name, x in model.state_dict().items()}
    ulpsum.testing.assert_close(before, model.state_dict())
    output = model(torch.randn(4, 8))
    ulpsum.testing.assert_close(output, output.double())
    assert ulpsum.diff(before, model.state_dict()).first == "1.running_mean"
    spectrum = torch.fft.fft(output)
    assert not ulpsum.diff(spectrum, spectrum.conj()).ok
