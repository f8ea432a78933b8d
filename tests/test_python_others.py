"""Other libraries' objects are taken only where nothing that changes the answer is lost."""

import ctypes
import os
import platform
import sys
import types

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import ulpsum
from conftest import ROOT, run

HIDING = np.ma.masked_equal([1.0, -9999.0, 2.0], -9999)
BIG = [2**53 + 1, -(2**53)]
TAKERS = [
    ulpsum.sum,
    ulpsum.mean,
    ulpsum.Accumulator,
    ulpsum.explain,
    lambda x: ulpsum.diff(x, x),
    lambda x: ulpsum.sum([x, x]),
]


def refused(x, cause, takers=TAKERS):
    for take in takers:
        with pytest.raises((TypeError, ValueError), match=cause):
            take(x)


class Converts:
    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array


def test_masks_however_they_are_wrapped():
    for x in (HIDING, da.from_array(HIDING, chunks=2, asarray=False)):
        assert (ulpsum.sum(x), ulpsum.mean(x), ulpsum.Accumulator(x).count) == (3, 1.5, 2)
        refused(x, "mask", TAKERS[3:])
    refused(Converts(HIDING), "mask")
    refused(pd.Series([1, None, 2], dtype="Float64"), "missing values")


def test_no_advice_changes_a_mean():
    with pytest.raises(TypeError) as caught:
        ulpsum.mean([HIDING])
    assert "filled" not in str(caught.value)
    assert ulpsum.mean(HIDING.compressed()) == 1.5


def test_what_loses_nothing_is_taken(tmp_path):
    x = np.array([[1e100, 1], [-1e100, 2]])
    np.save(tmp_path / "x.npy", x)
    frame = pd.DataFrame(x, columns=[10, 20])
    mapped = np.load(tmp_path / "x.npy", mmap_mode="r")
    for same in (frame, frame.astype("Float64").stack(), da.from_array(x), Converts(x), mapped, list(x)):
        assert ulpsum.sum(same) == 3
    assert ulpsum.sum([frame, frame]) == 6
    assert ulpsum.sum(pd.DataFrame({"n": [2**60, -(2**60)], "flag": 1, "x": 0.5})) == 3


def test_integers_that_a_frame_would_round():
    refused(pd.DataFrame({"n": BIG, "x": 0.0}), "column 'n' has integers")


def test_mappings_would_give_their_keys():
    refused(types.MappingProxyType({1.0: 2.0}), "values", TAKERS[:4])


def test_labels_that_pair_otherwise():
    a, b = pd.Series([1.0, 2.0], ["x", "y"]), pd.Series([10.0, 20.0], ["y", "x"])
    frame = pd.DataFrame({"p": a, "q": 2 * a})
    for call in (
        lambda: ulpsum.dot(a, b),
        lambda: ulpsum.diff(a, b),
        lambda: ulpsum.sum([a, b], axis=0),
        lambda: ulpsum.diff(frame, frame[["q", "p"]]),
    ):
        with pytest.raises(ValueError, match="align them"):
            call()
    assert (ulpsum.dot(a, b[a.index]), ulpsum.dot(a, b.to_numpy()), ulpsum.sum([a, b])) == (40, 50, 33)


def test_astropy_units():
    units = pytest.importorskip("astropy.units")
    refused([1.0] * units.km, "unit")
    with pytest.raises(TypeError, match="unit"):
        ulpsum.Accumulator().add(1 * units.km)
    with pytest.raises(TypeError, match="unit"):
        ulpsum.diff(1 * units.km, 1 * units.m)


def test_xarray_and_what_it_wraps():
    xr, pint = pytest.importorskip("xarray"), pytest.importorskip("pint")
    square = xr.DataArray([[1.0, 2], [3, 4]], dims=("y", "x"), attrs={"units": "K"})
    assert ulpsum.sum(square) == 10
    with pytest.raises(ValueError, match="align them"):
        ulpsum.diff(square, square.T)
    refused(xr.DataArray(pint.Quantity(np.ones(2), "km")), "unit")


def test_polars_and_arrow():
    pl, pa = pytest.importorskip("polars"), pytest.importorskip("pyarrow")
    for table, column in [(pl.DataFrame, pl.Series), (pa.table, pa.array)]:
        assert ulpsum.sum(table({"n": [1, 2], "x": [0.5, 0.25]})) == 3.75
        assert ulpsum.sum(column([0.5, 0.25])) == 0.75
        refused(table({"n": BIG, "x": [0.0, 0.0]}), "has integers|Integer value")
        refused(column([1.0, None]), "missing values|nulls")


def test_f16_is_long_double_to_numpy():
    with pytest.raises(TypeError, match='say "float16"'):
        ulpsum.sum(np.ones(3), dtype="f16")


def test_a_package_built_for_a_newer_python_keeps_none_alive():
    package = os.environ.get("ULPSUM_NEWER_PACKAGE")
    if not package:
        pytest.skip("ULPSUM_NEWER_PACKAGE names no package built with newer headers")
    script = "import ulpsum\na = ulpsum.Accumulator()\nfor _ in range(50000): a.add(1.0)\nprint(a.sum())"
    assert run(sys.executable, "-c", script, env={"PYTHONPATH": str(ROOT / package)}).stdout == "50000.0\n"


@pytest.mark.parametrize("direction", [1, 2, 3])
def test_the_rounding_mode_changes_no_report(direction):
    x = np.random.default_rng(1).random(100000, "f4")
    loop, sums = str(np.cumsum(x)[-1]), (np.cumsum(x), np.cumsum(x, dtype="f8"))

    def reports():
        return str(ulpsum.explain(x, loop, "0.1")), str(ulpsum.diff(*sums))

    libm, want = ctypes.CDLL("libm.so.6"), reports()
    mode = direction << (10 if platform.machine() == "x86_64" else 22)
    assert libm.fesetround(mode) == 0
    try:
        got, kept = reports(), libm.fegetround()
    finally:
        libm.fesetround(0)
    assert (got, kept) == (want, mode)
