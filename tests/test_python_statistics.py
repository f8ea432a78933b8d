"""var, std, norm, vecdot, masks and weights, through Python and the command."""

import itertools
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
import ulpsum
from conftest import ulpsum as command
from conftest import ulpsum_json

RNG = np.random.default_rng(1)
X = 1e6 + RNG.normal(size=(5, 7))
W = RNG.random((5, 7))
SHOWN = RNG.random((5, 7)) < 0.7


def true_var(values, ddof=0):
    exact = [Fraction(float(v)) for v in values]
    centre = sum(exact) / len(exact)
    return float(sum((v - centre) ** 2 for v in exact) / (len(exact) - ddof))


def true_weighted(values, weights, is_mean):
    total = sum(Fraction(float(v)) * Fraction(float(w)) for v, w in zip(values, weights, strict=True))
    return float(total / sum(map(Fraction, map(float, weights))) if is_mean else total)


@pytest.fixture(params=["numpy", "list", "torch", "jax", "cupy"])
def convert(request, device):
    if request.param in (("numpy", "list") if device == "gpu" else ("cupy",)):
        pytest.skip("not on this device")
    if request.param in ("numpy", "list"):
        yield np.asarray if request.param == "numpy" else lambda x: x.tolist()
        return
    module = pytest.importorskip(request.param)
    if request.param == "jax":
        module.config.update("jax_enable_x64", True)
        yield lambda x: module.device_put(x, module.devices(device)[0])
        module.config.update("jax_enable_x64", False)
    elif request.param == "torch":
        yield lambda x: module.as_tensor(x, device="cuda" if device == "gpu" else "cpu")
    else:
        yield module.asarray


def plain(result):
    return result.tolist() if hasattr(result, "tolist") else result


def test_statistics_in_every_library(convert):
    x, w, shown = convert(X), convert(W), convert(SHOWN)
    assert plain(ulpsum.var(x)) == true_var(X.ravel())
    assert plain(ulpsum.var(x, 0, ddof=1)) == [true_var(column, 1) for column in X.T]
    assert plain(ulpsum.var(x, 1, where=shown)) == [true_var(X[i][SHOWN[i]]) for i in range(5)]
    assert plain(ulpsum.nanvar(convert(np.where(SHOWN, X, np.nan)))) == true_var(X[SHOWN])
    assert plain(ulpsum.mean(x, weights=w, where=shown)) == true_weighted(X[SHOWN], W[SHOWN], True)
    assert plain(ulpsum.mean(x, 0, weights=convert(W[:, 0]))) == [
        true_weighted(c, W[:, 0], True) for c in X.T
    ]
    assert plain(ulpsum.sum(x, weights=convert(np.arange(7)))) == true_weighted(
        X.ravel(), list(range(7)) * 5, False
    )
    assert plain(ulpsum.vecdot(convert(W[0]), x)) == [true_weighted(row, W[0], False) for row in X]
    assert plain(ulpsum.norm(convert(np.array([[3.0, 4], [5, 12]])), 1, keepdims=True)) == [[5], [13]]
    assert plain(ulpsum.std(convert(np.array([1.0, 3])))) == 1


def test_complex_sums_in_every_library(convert):
    z = np.array([[1e100 + 1j, 1 + 1e100j], [-1e100, 2 - 1e100j]])
    assert plain(ulpsum.sum(convert(z))) == 3 + 1j
    assert plain(ulpsum.mean(convert(z), 0)) == [0.5j, 1.5]
    assert plain(ulpsum.sum(convert(z), -1, weights=convert(np.array([0.0, 2])))) == [2 + 2e100j, 4 - 2e100j]
    assert plain(ulpsum.nanmean(convert(np.array([1 + 1j, complex(5, math.nan), 2])))) == 1.5 + 0.5j


def test_what_people_reported():
    assert ulpsum.var(np.array([2281.5, 2281.25], "f4"), ddof=1) == 0.03125
    assert ulpsum.std(np.full(6, 0.525, "f4")) == 0
    assert ulpsum.std(np.tile(np.array([100, -100], "f4"), (10**6, 1)), 0).tolist() == [0, 0]
    assert ulpsum.norm(np.array([1e20, 1, 1], "f4")) == float.fromhex("0x1.5af1d8p+66")
    assert ulpsum.nanmean(np.append(np.ones(2**25, "f4"), np.full(3, np.nan, "f4"))) == 1


def test_result_types():
    halves, singles = np.ones(3, "f2"), np.ones(3, "f4")
    assert ulpsum.var(halves).dtype == ulpsum.dot(halves, singles).dtype == np.float32
    assert ulpsum.dot(singles, np.ones(3)).dtype == np.float64
    assert ulpsum.norm(singles, dtype="float64") == math.sqrt(3)
    assert ulpsum.sum(singles * 1j).dtype == np.complex64
    assert ulpsum.sum(singles * 1j, dtype=np.complex128).dtype == np.complex128


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_masks_that_hide_nearly_everything(dtype):
    rng = np.random.default_rng(7)
    for n, share in itertools.product((255, 256, 263, 5000, 70_001), (0, 0.002, 0.03)):
        x, weights = (rng.normal(100, 1, 2 * n).astype(dtype)[:: rng.integers(1, 3)][:n] for _ in range(2))
        x[::50] = np.nan
        shown = rng.random(n) < share
        shown[n // 2 : n // 2 + rng.choice([0, n // 4])] = True
        for f in (ulpsum.sum, ulpsum.nansum, ulpsum.nanvar, ulpsum.norm):
            assert f(x, where=shown).tobytes() == f(x[shown]).tobytes()
        want = ulpsum.nanmean(x[shown], weights=weights[shown])
        assert ulpsum.nanmean(x, where=shown, weights=weights).tobytes() == want.tobytes()
        total = ulpsum.Accumulator(squares=True).add(x, where=shown, skipna=True)
        assert total == ulpsum.Accumulator(squares=True).add(x[shown], skipna=True)


def test_too_few_values():
    nothing = np.zeros(3, bool)
    assert ulpsum.sum(X[0, :3], where=nothing) == ulpsum.norm(X[0, :3], where=nothing) == 0
    results = [
        ulpsum.mean(X[0, :3], where=nothing),
        ulpsum.var([1.0], ddof=1),
        ulpsum.std([]),
        ulpsum.nanmean([math.nan]),
    ]
    assert np.isnan([*results, ulpsum.mean([1, 2], weights=[1, -1])]).all()
    assert ulpsum.sum(np.zeros((0, 3)), 0, weights=np.zeros((0, 3))).tolist() == [0, 0, 0]


def test_masked_arrays():
    hiding = np.ma.masked_array(np.where(SHOWN, X, 1e20), ~SHOWN)
    assert ulpsum.var(hiding) == true_var(X[SHOWN])
    assert ulpsum.mean(hiding, 1, weights=W).tolist() == ulpsum.mean(X, 1, weights=W, where=SHOWN).tolist()
    assert ulpsum.sum(hiding, where=W > 0.5) == math.fsum(X[SHOWN & (W > 0.5)])
    assert ulpsum.dot(W[0], hiding[0]) == true_weighted(X[0][SHOWN[0]], W[0][SHOWN[0]], False)
    assert ulpsum.Accumulator(hiding).count == SHOWN.sum()


def test_a_list_of_tensors_is_one_array(convert):
    if isinstance(convert(X), list):
        pytest.skip("lists of numbers must have equal rows")
    parts = [convert(X.astype("f4")), convert(W[0].astype("f4")), convert(np.array(3, "f4"))]
    joined = np.concatenate([X.ravel(), W[0], [3]]).astype("f4")
    assert plain(ulpsum.norm(parts)) == plain(ulpsum.norm(iter(parts))) == ulpsum.norm(joined)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ulpsum.sum(X, where=SHOWN[:, :3]), r"\(5, 3\) of where"),
        (lambda: ulpsum.mean(X, weights=W[:, 0]), r"\(5,\) of the weights"),
        (lambda: ulpsum.mean(X[:, :5], 0, weights=W[:, 0]), "could lie along"),
        (lambda: ulpsum.sum(X, where=W), "booleans"),
        (lambda: ulpsum.var(X, ddof=-1), "ddof"),
        (lambda: ulpsum.var(X, ddof=0.5), "ddof"),
        (lambda: ulpsum.var(X * 1j), "complex"),
        (lambda: ulpsum.vecdot(X, W[:, :1]), "equal along"),
        (lambda: ulpsum.sum(X, skipna=True, method="kahan"), "only the exact"),
        (lambda: ulpsum.Accumulator(X).var(), "squares=True"),
        (lambda: ulpsum.Accumulator(X).add(X, weights=W), "other terms"),
    ],
)
def test_mistakes_are_named(call, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        call()


def test_accumulators_stream_squares_and_products(convert):
    parts = [ulpsum.Accumulator(convert(row), squares=True) for row in X]
    total = ulpsum.Accumulator.from_vector(np.sum([part.export() for part in parts], 0))
    assert total == pickle.loads(pickle.dumps(sum(parts, ulpsum.Accumulator())))
    assert (total.var(ddof=1), total.std(), total.norm()) == (
        true_var(X.ravel(), 1),
        ulpsum.std(X),
        ulpsum.norm(X),
    )
    weighted = ulpsum.Accumulator()
    for i in range(5):
        weighted.add(convert(X[i]), weights=convert(W[i]), where=convert(SHOWN[i]))
    assert weighted.mean() == true_weighted(X[SHOWN], W[SHOWN], True)


def test_the_command(save, device):
    def result(*arguments, **options):
        return float.fromhex(ulpsum_json(*arguments, f"--device={device}", **options)["hex"])

    path = save(np.where(SHOWN, X, np.nan))
    assert result("var", path, "--skip-nan", "--ddof=1") == true_var(X[SHOWN], 1)
    assert result("std", save(X)) == ulpsum.std(X)
    assert result("norm", save(X), save(W)) == ulpsum.norm([X, W])
    assert math.isnan(result("var", path))
    rows = ulpsum_json("var", path, "--skip-nan", "--axis=1", f"--device={device}")
    assert [float.fromhex(v) for v in rows["hex"]] == [true_var(X[i][SHOWN[i]]) for i in range(5)]
    assert rows["n"] == SHOWN.sum()
    table = "price,count\n1.5,2\n,9\n4,3\n"
    assert result("mean", "-", "--column=price", "--weights=count", "--skip-nan", input=table) == 3
    assert "line 3" in command("mean", save(table), "--column=price", "--weights=count", status=2).stderr
    assert "--ddof" in command("var", path, "--ddof=-1", status=2).stderr
