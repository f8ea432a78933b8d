"""Dask's arrays and xarray's: lazy, labelled, and with the bits of the same array in memory."""

import tracemalloc

import dask
import dask.array as da
import numpy as np
import pytest
import ulpsum

NAMES = ["sum", "mean", "var", "std", "norm"]


def hostile(rng, shape, dtype):
    """Ordinary, tied, offset, wide or extreme values, perhaps with special ones among them."""
    most = np.finfo(dtype).maxexp
    kind = rng.integers(6)
    x = rng.normal(size=shape)
    if kind == 1:
        x = rng.choice([-0.0, -0.0, 1.0, -1.0, np.finfo(dtype).eps / 2], shape)
    if kind == 2:
        x = 1000 + x / 1000
    if kind == 3:
        x = np.ldexp(rng.uniform(-1, 1, shape), rng.integers(-most - 60, most, shape))
    if kind == 4:
        x = np.ldexp(rng.uniform(-1, 1, shape), rng.choice([most - 1, most // 2, -most // 2, -most - 5]))
    if rng.random() < 0.3:
        x = np.where(rng.random(shape) < 0.05, rng.choice([np.nan, np.nan, np.inf, -np.inf], shape), x)
    return x.astype(dtype)


def chunked(rng, x):
    """Some of the chunks may be empty."""
    edges = [[0, *sorted(rng.integers(n + 1, size=rng.integers(4))), n] for n in x.shape]
    return da.from_array(x, tuple(tuple(np.diff(places).tolist()) for places in edges))


def assert_same_bits(lazy, want):
    assert isinstance(lazy, da.Array)
    assert (lazy.shape, lazy.dtype) == (want.shape, want.dtype)
    got = lazy.compute(scheduler="sync")
    assert (got.shape, got.dtype) == (want.shape, want.dtype)
    assert got.tobytes() == want.tobytes(), (got, want)


def random_options(rng, name, x):
    axes = tuple(int(d) for d in np.flatnonzero(rng.random(x.ndim) < 0.6))
    options = {"axis": axes, "skipna": rng.random() < 0.3, "dtype": rng.choice([None, None, "f8", "float16"])}
    broadcast = [n if rng.random() < 0.6 else 1 for n in x.shape]
    if rng.random() < 0.3:
        options["where"] = rng.random(broadcast) < 0.7
    if name in ("sum", "mean") and rng.random() < 0.4:
        options["weights"] = hostile(rng, broadcast, rng.choice(["f4", "f8"]))
    if name in ("var", "std"):
        options["ddof"] = int(rng.integers(2))
    if len(axes) == 1 and rng.random() < 0.4:
        options.update(by=rng.choice([0, 3, 3, 3, 1], x.shape[axes[0]]), groups=5)
    elif len(axes) == 1 and rng.random() < 0.3:
        options.update(window=int(rng.integers(1, 12)), min_count=1)
    else:
        options["keepdims"] = rng.random() < 0.5
    return options


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.filterwarnings("ignore::dask.array.PerformanceWarning")
def test_any_chunks_give_the_bits_of_the_whole(name):
    rng, f = np.random.default_rng(NAMES.index(name)), getattr(ulpsum, name)
    for _ in range(120):
        shape = [(), (0, 3), (900,), (7, 1100), (700, 3), (5, 9, 13)][rng.integers(6)]
        x = np.asarray(
            hostile(rng, shape, rng.choice(["f2", "f4", "f8", "f8"])), order=rng.choice(["C", "F"])
        )
        options = random_options(rng, name, x)
        lazy = {k: chunked(rng, v) if isinstance(v, np.ndarray) else v for k, v in options.items()}
        assert_same_bits(f(chunked(rng, x), **(lazy if rng.random() < 0.5 else options)), f(x, **options))


def test_chunks_of_one_step():
    rng = np.random.default_rng(2)
    for dtype in ["f4", "f8"] * 10:
        x = np.asfortranarray(hostile(rng, (9, 5, 7), dtype))
        for f in (ulpsum.sum, ulpsum.mean, ulpsum.nanmean):
            assert_same_bits(f(da.from_array(x, (1, 3, 7)), 0), f(x, 0))


def test_running_sums_products_and_complex_values():
    rng = np.random.default_rng(1)
    for _ in range(20):
        x, y = (hostile(rng, (9, 14), rng.choice(["f4", "f8"])) for _ in range(2))
        z = np.stack([x, y], -1).astype("f8").view("c16")[..., 0]
        for f in (
            lambda a, b, c: ulpsum.cumsum(a),
            lambda a, b, c: ulpsum.cumsum(a, 0),
            lambda a, b, c: ulpsum.cumsum(c, 1),
            lambda a, b, c: ulpsum.dot(a[0], b[1]),
            lambda a, b, c: ulpsum.vecdot(a[0], b),
            lambda a, b, c: ulpsum.nanmean(c, 1),
            lambda a, b, c: ulpsum.sum(c),
        ):
            assert_same_bits(f(*(chunked(rng, a) for a in (x, y, z))), f(x, y, z))


def test_nothing_is_computed_until_it_is_asked_for():
    def fail(block):
        raise AssertionError

    x = da.ones((4, 4), chunks=2).map_blocks(fail, meta=np.empty((0, 0)))
    assert (ulpsum.std(x, 0).shape, ulpsum.cumsum(x, 1).shape) == ((4,), (4, 4))
    assert ulpsum.vecdot(np.ones(4), x).shape == (4,)
    assert ulpsum.mean(x, weights=x, where=x > 0).shape == ()
    for bad, cause in [
        ({"weights": np.ones(3)}, "broadcast"),
        ({"where": x}, "booleans"),
        ({"axis": 2}, "range"),
    ]:
        with pytest.raises((TypeError, ValueError), match=cause):
            ulpsum.sum(x, **bad)


def test_lengths_that_are_not_known_and_keys_out_of_range():
    x = da.arange(10.0, chunks=3)
    assert ulpsum.mean(x[x > 4]).compute() == 7
    for call in (
        lambda x: ulpsum.sum(x, window=2),
        lambda x: ulpsum.sum(x, by=x),
        lambda x: ulpsum.dot(x, x),
    ):
        with pytest.raises(ValueError, match="compute_chunk_sizes"):
            call(x[x > 4])
    with pytest.raises(ValueError, match="key 0 is 9, and there are 9 groups"):
        ulpsum.sum(x, by=np.arange(10), groups=9).compute()


@pytest.mark.parametrize(
    "take",
    [
        lambda x: ulpsum.sum(x).compute(),
        lambda x: ulpsum.var(x, 0).compute(),
        lambda x: ulpsum.cumsum(x, 0)[-1].compute(),
        lambda x: ulpsum.Accumulator(x).sum(),
        lambda x: ulpsum.Accumulator(x, axis=0).sum(),
    ],
)
def test_the_array_is_never_whole_in_memory(take):
    x = da.random.default_rng(1).random((8000, 500), chunks=(125, 500))
    with dask.config.set(scheduler="sync"):
        tracemalloc.start()
        got = take(x)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < x.nbytes / 4
    assert np.all(got > 0)


@pytest.mark.filterwarnings("ignore")
def test_every_scheduler():
    from distributed import Client

    x = np.random.default_rng(1).normal(size=(60, 50))
    calls = (lambda x: ulpsum.std(x, 0), ulpsum.sum, lambda x: ulpsum.cumsum(x, 0))
    lazy, want = [f(da.from_array(x, 17)) for f in calls], [f(x).tobytes() for f in calls]
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        for scheduler in ("threads", "processes", client):
            assert [got.tobytes() for got in dask.compute(*lazy, scheduler=scheduler)] == want


@pytest.fixture(params=[False, True], ids=["in memory", "lazy"])
def sea(request):
    xr = pytest.importorskip("xarray")
    values = np.random.default_rng(1).normal(288, 5, (6, 3, 3)).astype("f4")
    values[:, 0, 1] = np.nan
    coords = {
        "time": np.arange("2020-01-29", "2020-02-04", dtype="M8[D]"),
        "lat": [-60.0, 0, 30],
        "lon": [0, 1, 2],
    }
    sea = xr.DataArray(values, {**coords, "mask": 5}, tuple(coords), "sst", {"units": "K"})
    return sea.chunk(time=2, lat=2) if request.param else sea


def test_an_area_weighted_mean_that_skips_land(sea):
    area = np.cos(np.deg2rad(sea.lat))
    got = ulpsum.mean(sea, dim=("lat", "lon"), weights=area, skipna=True)
    want = sea.weighted(area).mean(("lat", "lon"), keep_attrs=True)
    assert got.identical(want.copy(data=got.data))
    assert isinstance(got.data, type(sea.data))
    assert np.array_equal(got, ulpsum.nanmean(sea.values, (1, 2), weights=area.values[:, None]))


def test_labels_stay_where_they_still_hold(sea):
    assert ulpsum.var(sea, "lat").dims == ulpsum.var(sea, 1).dims == ("time", "lon")
    assert (ulpsum.var(sea).attrs, ulpsum.std(sea).attrs) == ({}, {"units": "K"})
    assert ulpsum.sum(sea, dim="lon", keepdims=True).shape == (6, 3, 1)
    for kept in (ulpsum.cumsum(sea, dim="time"), ulpsum.mean(sea, dim="lat", window=2)):
        assert kept.coords.identical(sea.coords)
    monthly = ulpsum.mean(sea, by=sea.time.dt.month)
    assert monthly.dims == ("month", "lat", "lon")
    np.testing.assert_allclose(monthly.sel(month=[1, 2]), sea.groupby("time.month").mean(), rtol=1e-6)
    warm = ulpsum.sum(sea, dim="time", where=(sea > 288).transpose())
    np.testing.assert_allclose(warm, sea.where(sea > 288).sum("time"), rtol=1e-6)
    dots = ulpsum.vecdot(sea.lat, sea, dim="lat")
    np.testing.assert_allclose(dots, (sea.lat * sea).sum("lat", skipna=False), rtol=1e-6)
    assert set(dots.indexes) == {"time", "lon"}


def test_labels_that_do_not_fit_are_refused(sea):
    for options, cause in [
        ({"dim": "height"}, "not one of the dimensions"),
        ({"weights": sea.lat[::-1]}, "align them"),
        ({"weights": sea.lat.rename(lat="y")}, "not all among"),
        ({"by": sea.lon, "dim": "lat"}, "along 'lat' alone"),
    ]:
        with pytest.raises(ValueError, match=cause):
            ulpsum.sum(sea, **options)


def test_every_way_in_pairs_labels_alike(sea):
    import pandas as pd

    area, backwards = np.cos(np.deg2rad(sea.lat)), pd.Series([1.0, 2, 3], sea.lat.values[::-1])
    total = ulpsum.Accumulator().add(sea, weights=area, where=sea.lat < 30, skipna=True)
    assert total.sum() == ulpsum.nansum(sea, weights=area, where=sea.lat < 30)
    assert ulpsum.vecdot(sea, area.values[:, None], dim="lat").equals(ulpsum.vecdot(sea, area, dim="lat"))
    assert set(ulpsum.vecdot(area.drop_vars("mask"), sea, dim="lat").coords) == {"time", "lon", "mask"}
    frame = pd.DataFrame(np.eye(2), ["p", "q"], ["q", "p"])
    assert ulpsum.sum(frame, weights=frame.iloc[0]) == 1
    for call in (
        lambda: ulpsum.mean(sea[:, :, 0], weights=backwards),
        lambda: ulpsum.mean(sea, dim="lat", by=backwards.astype(int)),
        lambda: ulpsum.Accumulator(sea, axis=0).add(sea.transpose("time", "lon", "lat")),
        lambda: ulpsum.Accumulator(frame, axis=0) + ulpsum.Accumulator(frame[["p", "q"]], axis=0),
        lambda: ulpsum.sum(frame, weights=frame["p"]),
    ):
        with pytest.raises(ValueError, match="align them"):
            call()


def test_integers_in_lists_are_never_rounded():
    assert ulpsum.Accumulator([[1, 2], [3, 4]], axis=0).sum().tolist() == [4, 6]
    for call in (lambda x: ulpsum.sum(da.ones(2), weights=x), lambda x: ulpsum.Accumulator([x], axis=0)):
        with pytest.raises(ValueError, match="not exactly a float"):
            call([2**53 + 1, 1.0])
