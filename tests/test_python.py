"""sum, mean and dot from Python, on every array library and device that is present."""

import contextlib
import math
import random
import types
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
import ulpsum

DTYPES = ["float16", "bfloat16", "float32", "float64"]


def rounded(value, dtype):
    """A fraction, rounded once to nearest even. No test value overflows."""
    limits = ml_dtypes.finfo(dtype)
    top = abs(value.numerator).bit_length() - value.denominator.bit_length()
    top -= abs(value) < Fraction(2) ** top
    unit = Fraction(2) ** (max(top, limits.minexp) - limits.nmant)
    return float(round(value / unit) * unit)


class Plain:
    """Speaks DLPack and nothing else."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__

    __dlpack__ = None


def to_torch(x, device):
    import torch

    return torch.from_numpy(x.astype("f8")).to(device, getattr(torch, x.dtype.name))


@pytest.fixture(params=["numpy", "torch", "torch-gpu", "torch-gpu-stream", "cupy", "cupy-stream"])
def convert(request):
    """Moves a NumPy array to the library under test, whose stream is current during the test."""
    name, stream = request.param.split("-")[0], contextlib.nullcontext()
    library = pytest.importorskip(name)
    if "gpu" in request.param and not library.cuda.is_available():
        pytest.skip("no GPU")
    if "stream" in request.param:
        stream = (
            library.cuda.stream(library.cuda.Stream())
            if name == "torch"
            else library.cuda.Stream(non_blocking=True)
        )
    with stream:
        yield (
            (lambda x: to_torch(x, "cuda" if "gpu" in request.param else "cpu"))
            if name == "torch"
            else library.asarray
        )


def values_of(x):
    x = x.get() if hasattr(x, "get") else x
    return np.asarray(x.double().cpu() if hasattr(x, "double") else x).astype("f8")


def as_fractions(x):
    return np.vectorize(Fraction, otypes=[object])(values_of(x))


def random_view(x, chooser):
    steps = [1, 1, 2, 3] if hasattr(x, "permute") else [1, 1, 2, -1, -3]
    x = x[tuple(slice(chooser.choice([None, 1]), None, chooser.choice(steps)) for _ in x.shape)]
    order = chooser.sample(range(x.ndim), x.ndim)
    return x.permute(order) if hasattr(x, "permute") else x.transpose(order)


def test_random_shapes_strides_and_axes_agree_with_fractions(convert):
    rng, chooser = np.random.default_rng(1), random.Random(1)
    for trial in range(160):
        shape = [chooser.choice([2, 3, 8, 17]) for _ in range(chooser.randint(1, 3))]
        data = rng.normal(size=shape) * 2.0 ** rng.integers(-6, 4, shape)
        x = random_view(convert(data.astype(DTYPES[trial % 4])), chooser)
        axis = chooser.choice([None, -1, 0, tuple(chooser.sample(range(x.ndim), chooser.randint(0, x.ndim)))])
        keepdims, dtype = chooser.random() < 0.3, DTYPES[trial // 4 % 4]
        totals = np.asarray(as_fractions(x).sum(axis, keepdims=keepdims), dtype=object)
        for function, divisor in [(ulpsum.sum, 1), (ulpsum.mean, math.prod(x.shape) // totals.size)]:
            got = function(x, axis, dtype, keepdims=keepdims)
            assert str(got.dtype).endswith(dtype)
            assert type(got) is type(x) or (isinstance(x, np.ndarray) and np.ndim(got) == 0)
            assert getattr(got, "device", x.device) == x.device
            assert tuple(got.shape) == totals.shape
            assert values_of(got).ravel().tolist() == [
                rounded(Fraction(t) / divisor, dtype) for t in totals.ravel()
            ]


@pytest.mark.parametrize("dtype", DTYPES)
def test_dot(convert, dtype):
    x = convert(np.random.default_rng(2).normal(size=6001).astype(dtype))
    a, b = x[:3000], x[1::2]
    result = "float64" if dtype == "float64" else "float32"
    assert float(ulpsum.dot(a, b)) == rounded((as_fractions(a) * as_fractions(b)).sum(), result)


@pytest.mark.parametrize("method", [m for m in ulpsum.METHODS if m != "atomic"])
def test_a_method_gives_the_same_bits_everywhere(convert, method):
    x = np.random.default_rng(3).normal(size=(300, 701)).astype("f4")
    want = ulpsum.sum(x.T.copy(), method=method)
    assert float(ulpsum.sum(convert(x).T, method=method)) == want
    assert method != "sequential" or want == np.cumsum(x.T.ravel())[-1]


def test_cases_from_bug_reports(convert):
    assert values_of(ulpsum.mean(convert(np.ones((40000000, 2), "f4")), axis=0)).tolist() == [1, 1]
    assert float(ulpsum.mean(convert(np.full(1 << 20, 1e-5, "f2")))) == float.fromhex("0x1.5p-17")
    halves = convert(np.full(10000, 0.5, "bfloat16"))
    assert (float(ulpsum.sum(halves)), float(ulpsum.sum(halves, dtype=halves.dtype))) == (5000, 4992)


def test_empty_arrays(convert):
    x = convert(np.zeros((0, 3)))
    assert values_of(ulpsum.sum(x, axis=0)).tolist() == [0, 0, 0]
    assert tuple(ulpsum.sum(x, axis=1).shape) == (0,)
    assert math.isnan(ulpsum.mean(x))


def test_work_is_queued_behind_the_callers_own(convert):
    x = convert(np.zeros(1 << 22, "f4"))
    totals = []
    for _ in range(20):
        x += 1
        totals.append(ulpsum.sum(x))
    assert [float(total) for total in totals] == [k << 22 for k in range(1, 21)]


def test_accumulator_explain_and_diff_take_any_array(convert):
    host = np.random.default_rng(4).random((100, 50)).astype("f4")
    x = convert(host)
    assert ulpsum.Accumulator(x).add(x.T[::2]) == ulpsum.Accumulator(host).add(host.T[::2])
    assert ulpsum.explain(x, ulpsum.sum(x)).results[0].verdict == "correct"
    assert ulpsum.diff(x.T[::2], host.T[::2]).verdict == "identical"


def test_any_dlpack_array(convert):
    x = convert(np.array([[1e100, 1], [-1e100, 2]]))
    assert ulpsum.sum(Plain(x)) == 3
    assert ulpsum.sum(Plain(x.T), axis=1) == [0, 3]


def only_cuda_interface(x, **changes):
    return types.SimpleNamespace(__cuda_array_interface__={**x.__cuda_array_interface__, **changes}, owner=x)


def test_an_object_with_only_the_cuda_interface(gpu_torch):
    x = gpu_torch.tensor([[1e30, 4], [1, 5], [-1e30, 6]], device="cuda")
    keys, stream = gpu_torch.tensor([1, 1, 1], device="cuda"), gpu_torch.cuda.Stream()
    assert ulpsum.sum(only_cuda_interface(x.T), 1) == [1, 15]
    assert ulpsum.sum(only_cuda_interface(x), by=only_cuda_interface(keys), groups=2) == [[0, 0], [1, 15]]
    with gpu_torch.cuda.stream(stream):
        gpu_torch.cuda._sleep(1 << 27)
        x.fill_(2)
    assert ulpsum.sum(only_cuda_interface(x, version=3, stream=stream.cuda_stream)) == 12


def test_the_fields_of_the_cuda_interface(monkeypatch):
    """Host memory stands in for a GPU's."""
    waited = []
    monkeypatch.setattr(ulpsum._core, "locate", lambda address, stream: waited.append(stream) or -1)
    x = np.array([[1e100, 4], [1, 5], [-1e100, 6]])
    host = types.SimpleNamespace(__cuda_array_interface__=x.T.__array_interface__)
    assert ulpsum.sum(only_cuda_interface(host, stream=7), 1) == [1, 15]
    assert ulpsum.sum(only_cuda_interface(host, shape=(0,), data=(0, False), strides=None)) == 0
    assert waited == [7]
    for changes, cause in [
        ({"mask": host}, "mask"),
        ({"typestr": ">f8"}, "order"),
        ({"typestr": "<i8"}, "int64"),
    ]:
        with pytest.raises(TypeError, match=cause):
            ulpsum.sum(only_cuda_interface(host, **changes))


def test_jax_gets_its_own_arrays_back():
    jnp = pytest.importorskip("jax.numpy")
    x = jnp.full((10000, 2), 0.5, jnp.bfloat16)
    got = ulpsum.sum(x, axis=0)
    assert (type(got), got.device, got.tolist()) == (type(x), x.device, [5000, 5000])


@pytest.fixture
def gpu_torch():
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("no GPU")
    return torch


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_columns_long_enough_for_the_gpu_to_pack(gpu_torch, dtype):
    gpu_torch.manual_seed(1)
    x = gpu_torch.randn(50 << 20, device="cuda").to(getattr(gpu_torch, dtype))
    for width in (4, 100, 128, 4096, 1 << 20):
        matrix = x.view(-1, width)
        assert ulpsum.sum(matrix, 0).cpu().equal(ulpsum.sum(matrix.cpu(), 0)), width


def test_a_torch_graph_captures_a_sum(gpu_torch):
    torch = gpu_torch
    x, graph = torch.zeros(1 << 20, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        total = ulpsum.sum(x)
    x += 1
    graph.replay()
    assert total.item() == 1 << 20


def test_tensors_that_would_be_misread_are_refused():
    torch = pytest.importorskip("torch")
    x = torch.ones(4, requires_grad=True)
    with torch.no_grad():
        assert ulpsum.sum(torch.nn.Parameter(x)) == 4
    for tensor, cause in [
        (x.detach().to_sparse(), "dense"),
        (x.detach().int(), "int32"),
    ]:
        with pytest.raises(TypeError, match=cause):
            ulpsum.sum(tensor)
    assert ulpsum.sum(torch.tensor([1 + 2j]).conj().imag) == -2
