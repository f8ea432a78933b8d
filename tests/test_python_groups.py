"""Groups, running sums, windows and arrays of sums, against fractions."""

import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
import ulpsum
from conftest import has_gpu

RANDOM = np.random.default_rng(5)


def wide(*shape):
    return RANDOM.normal(size=shape) * 2.0 ** RANDOM.integers(-60, 60, shape)


def fsum(values):
    return math.fsum(np.ravel(values))


def assert_same(got, want):
    got = np.array(got.tolist() if hasattr(got, "tolist") else got)
    np.testing.assert_array_equal(got, np.array(want), strict=False)
    assert got.shape == np.shape(want)


@pytest.fixture(params=["numpy", "torch", "torch on a GPU", "cupy"])
def make(request):
    """Copies a NumPy array into a library."""
    if request.param == "numpy":
        return np.array
    if request.param != "torch" and not has_gpu():
        pytest.skip("no GPU")
    module = pytest.importorskip(request.param.split()[0])
    if request.param == "cupy":
        return module.array
    return lambda x: module.tensor(x, device="cpu" if request.param == "torch" else "cuda")


@pytest.mark.parametrize("key_type", ["i4", "i8", "u1"])
def test_groups_along_any_axis(make, key_type):
    x, keys = wide(3, 200, 5), RANDOM.integers(0, 7, 200).astype(key_type)
    want = [[[fsum(x[i, keys == g, k]) for k in range(5)] for g in range(9)] for i in range(3)]
    assert_same(ulpsum.sum(make(x), 1, by=make(keys), groups=9), want)
    assert_same(ulpsum.sum(make(x)[1, :, 2], by=make(keys)), np.array(want)[1, :7, 2])
    assert_same(ulpsum.sum(make(x)[:, :, 0], -1, by=make(keys)), np.array(want)[:, :7, 0])


@pytest.mark.parametrize("name", ["mean", "var", "std", "norm", "nanmean"])
def test_each_group_is_as_it_would_be_alone(make, name):
    f, x, keys = getattr(ulpsum, name), 1e6 + RANDOM.normal(size=500), RANDOM.integers(0, 6, 500)
    x[::50], shown = np.nan, RANDOM.random(500) < 0.9
    want = [f(x[(keys == g) & shown]) for g in range(7)]
    assert_same(f(make(x), by=make(keys), groups=7, where=make(shown)), want)


@pytest.mark.parametrize("late", [1.0, 1e-40, 1e40, 1e300, np.inf, np.nan, -0.0])
def test_a_late_value_unlike_the_first_ones(late):
    rng = np.random.default_rng(3)
    x, keys = rng.normal(size=30_000), rng.integers(40, size=30_000)
    x[keys == 0] *= 2.0**-37
    x[keys == 1], x[keys == 2] = -0.0, 0
    x[rng.integers(9000, len(x), 5)] = late
    for f in (ulpsum.sum, ulpsum.mean, ulpsum.nanmean):
        want = np.array([f(x[keys == key]) for key in range(41)])
        assert f(x, by=keys, groups=41).tobytes() == want.tobytes()


def test_many_ones_scattered_to_one_key(make):
    out = make(np.zeros(1, "f4"))
    ulpsum.index_add(out, make(np.zeros(26611760, "i4")), make(np.ones(26611760, "f4")))
    assert out.tolist() == [26611760]


@pytest.mark.parametrize("width", [(), (3,), (16,)])
def test_index_add_counts_the_old_value(make, width):
    old, values, index = wide(6, *width), wide(100, *width), RANDOM.integers(0, 5, 100)
    want = [
        np.apply_along_axis(fsum, 0, np.concatenate([old[g, None], values[index == g]])) for g in range(6)
    ]
    out = make(old)
    assert ulpsum.index_add(out, make(index), make(values)) is out
    assert_same(out, want)
    spaced = make(np.repeat(old, 2, 0))
    ulpsum.index_add(spaced[::2], make(index), make(values))
    assert_same(spaced[::2], want)
    assert_same(spaced[1::2], old)


def test_index_add_of_an_array_to_itself(make):
    x = make(np.arange(32.0).reshape(2, 16))
    assert_same(ulpsum.index_add(x, make(np.array([1, 0])), x), [np.arange(16.0) * 2 + 16] * 2)


@pytest.mark.parametrize("bad", [-1, 3, 2**40])
@pytest.mark.parametrize("width", [1, 16])
def test_a_key_out_of_range_changes_nothing(make, bad, width):
    out = make(np.ones((3, width)))
    with pytest.raises(ValueError, match=f"key 2 is {bad}, and there are 3 groups"):
        ulpsum.index_add(out, make(np.array([0, 1, bad])), make(np.ones((3, width))))
    assert_same(out, np.ones((3, width)))


def test_running_sums(make):
    x = wide(4, 70, 3)
    for axis in range(3):
        want = np.apply_along_axis(lambda v: [fsum(v[: i + 1]) for i in range(len(v))], axis, x)
        assert_same(ulpsum.cumsum(make(x), axis), want)
    assert_same(ulpsum.cumsum(make(x)), [fsum(x.ravel()[: i + 1]) for i in range(x.size)])


def test_the_last_prefix_is_the_sum(make):
    x = make(np.tile([1, 2e-9, 3e-9], 10**6))
    assert float(ulpsum.cumsum(x)[-1]) == float(ulpsum.sum(x)) == float.fromhex("0x1.e8480028f5c29p+19")


def test_views_lists_and_complex_values():
    x = wide(9000)
    assert_same(ulpsum.cumsum(x[::-3]), ulpsum.cumsum(x[::-3].copy()))
    assert_same(ulpsum.var(x[::-3], window=70), ulpsum.var(x[::-3].copy(), window=70))
    assert ulpsum.cumsum([[1e100, 1], [-1e100, 2]]) == [1e100, 1e100, 1, 3]
    assert ulpsum.cumsum([]) == []
    assert ulpsum.mean([1, 2, 6], by=[1, 0, 1]) == [2, 3.5]
    assert_same(ulpsum.cumsum(np.array([1 + 1j, 2 - 3j])), [1 + 1j, 3 - 2j])
    assert_same(ulpsum.sum(np.array([1 + 1j, 2, 3j]), by=[0, 1, 0]), [1 + 4j, 2])
    assert_same(ulpsum.index_add(np.zeros(3, "f2"), [2, 2], 0.5), [0, 0, 1])


def test_jax_arrays():
    jnp = pytest.importorskip("jax.numpy")
    x, keys = jnp.array([[1e8, 1.0], [-1e8, 2.0]]), jnp.array([1, 1])
    assert_same(ulpsum.cumsum(x), [1e8, 1e8, 1, 3])
    assert_same(ulpsum.sum(x, by=keys), [[0, 0], [0, 3]])
    with pytest.raises(ValueError, match="key 0 is 1"):
        ulpsum.sum(x, by=keys, groups=1)
    with pytest.raises(TypeError, match="out must be an array of"):
        ulpsum.index_add(x, keys, x)


def test_a_value_leaves_no_trace_once_it_is_out_of_the_window():
    assert ulpsum.sum(np.array([123, 0, 1.123456789] + [0] * 7), window=7)[-1] == 0
    x = np.array([1e300, math.inf, math.nan, 1, 2, 4, 4, 4])
    assert_same(ulpsum.var(x, window=3)[-3:], [float(Fraction(14, 9)), float(Fraction(8, 9)), 0])


@pytest.mark.parametrize(("window", "min_count"), [(1, None), (5, 2), (5, 0), (100, 90), (1000, 1)])
def test_windows_are_as_in_pandas(window, min_count):
    pd = pytest.importorskip("pandas")
    x = RANDOM.integers(0, 100, (300, 2)).astype(float)
    x[RANDOM.random(x.shape) < 0.1] = np.nan
    rolling = pd.DataFrame(x).rolling(window, min_count)
    assert_same(ulpsum.nansum(x, window=window, min_count=min_count), rolling.sum())
    got = ulpsum.nanvar(x, window=window, min_count=min_count, ddof=1)
    np.testing.assert_allclose(got, rolling.var(), rtol=1e-9, atol=1e-9)


def test_windows_refuse_a_gpu(make):
    x = make(np.ones(4))
    if "cuda" not in str(x.device).lower():
        assert_same(ulpsum.sum(x, window=2)[1:], [2, 2, 2])
        return
    with pytest.raises(ValueError, match="only on the CPU"):
        ulpsum.sum(x, window=2)


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ({"by": [0, 1]}, "2 keys for the 3 places"),
        ({"by": np.zeros(3)}, "must be integers"),
        ({"by": ["a", "b", "a"]}, "integers"),
        ({"by": np.zeros((3, 1), int)}, "must be a vector"),
        ({"by": [0, 1, 2], "groups": 2}, "key 2 is 2, and there are 2 groups"),
        ({"by": [0, 1, 2], "groups": 0}, "no groups"),
        ({"by": [0, 1, 2**40]}, "number of groups must be"),
        ({"by": [0, 0, 0], "window": 2}, "not both"),
        ({"groups": 2}, "groups needs by"),
        ({"min_count": 2}, "min_count needs window"),
        ({"window": 0}, "1 or more"),
        ({"window": 2, "min_count": 3}, "min_count must be"),
        ({"window": 2, "axis": (0, 1)}, "one axis"),
        ({"window": 2, "method": "kahan"}, "only the exact method"),
    ],
)
def test_bad_arguments_name_their_cause(arguments, phrase):
    with pytest.raises((TypeError, ValueError), match=phrase):
        ulpsum.sum(np.ones((3, 2)), **arguments)


def test_keys_with_another_index_are_refused():
    pd = pytest.importorskip("pandas")
    with pytest.raises(ValueError, match="align them"):
        ulpsum.sum(pd.Series([1.0, 2]), by=pd.Series([0, 1], index=[1, 0]))


def test_an_array_of_sums_is_the_same_however_it_is_split(make):
    x = wide(50, 4, 3)
    x[:3, 0, 0], x[3, 1, 0], x[:, 2, 0] = (1.7e308, 1.7e308, -1.7e308), math.inf, -0.0
    whole = ulpsum.Accumulator(make(x), axis=0)
    parts = ulpsum.Accumulator(make(x[:2]), axis=0) + ulpsum.Accumulator(make(x[20:]), axis=0)
    parts = pickle.loads(pickle.dumps(parts)).add(make(x[2:20])).add(make(x[:0]))
    assert parts == whole
    assert parts.count == 50
    assert_same(parts.sum(), ulpsum.sum(x, 0))
    assert_same(parts.mean("float32"), ulpsum.mean(x, 0, "float32"))
    assert math.copysign(1, parts.sum()[2, 0]) == math.copysign(1, parts.mean()[2, 0]) == -1
    assert_same(ulpsum.Accumulator(make(x), axis=-1).sum(), ulpsum.sum(x, -1))
    with pytest.raises(ValueError, match="cannot take"):
        parts.add(make(x[0]))
