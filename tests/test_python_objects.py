"""Lists and buffers, bad arguments, the Accumulator, and explain and diff."""

import array
import ctypes
import math
import multiprocessing
import pickle
import platform
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
import ulpsum
from conftest import BUILD, run

X = np.random.default_rng(1).normal(size=1000000)
IMPORTABLE = {"PYTHONPATH": ":".join([str(BUILD / "python"), *sys.path])}


def test_lists_and_buffers_give_floats_and_lists():
    assert ulpsum.sum([1e100, 1, -1e100]) == 1
    assert ulpsum.sum(0.1 for _ in range(10)) == 1
    assert ulpsum.sum([]) == 0
    assert ulpsum.mean([[1, 2], (3, np.float32(5))], axis=0, keepdims=True) == [[2, 3.5]]
    assert ulpsum.sum([[257, 0.5]], axis=1, dtype="bfloat16") == [258]
    assert ulpsum.sum(array.array("f", [1e30, 1, -1e30])) == 1
    assert ulpsum.dot((ctypes.c_double * 2)(1e300, 1e300), [1e300, -1e300]) == 0


def test_odd_numpy_arrays_are_read_rightly():
    assert ulpsum.sum(X.astype(">f8")) == math.fsum(X)
    packed = np.zeros(1000, [("tag", "u1"), ("x", "f8")])
    packed["x"] = X[:1000]
    assert ulpsum.sum(packed["x"]) == math.fsum(X[:1000])
    assert ulpsum.sum(np.broadcast_to(np.float32(0.5), (3, 1000)), axis=1).tolist() == [500] * 3
    assert ulpsum.sum(np.float32(2), dtype="f8").dtype == np.float64
    assert ulpsum.sum(np.float32(2)) == 2
    overlapping = np.ndarray((2, 1100, 2), "f8", np.linspace(1, 2, 9000, dtype="f4"), 0, (16000, 8, 4))
    assert ulpsum.sum(overlapping, (0, 1)).tolist() == [
        math.fsum(overlapping[..., k].ravel()) for k in (0, 1)
    ]


def test_the_callers_flush_mode_changes_nothing():
    x, libm = np.array([7, 7], "u4").view("f4"), ctypes.CDLL("libm.so.6")
    saved = (ctypes.c_uint32 * 8)()
    libm.fegetenv(saved)
    flushing = (ctypes.c_uint32 * 8)(*saved)
    place, bits = (7, 0x8040) if platform.machine() == "x86_64" else (0, 1 << 24)
    flushing[place] |= bits
    libm.fesetenv(flushing)
    try:
        flushed, total, mean, listed = (
            x + x,
            ulpsum.sum(x),
            ulpsum.mean(x),
            ulpsum.sum(memoryview(x[None]), 0),
        )
    finally:
        libm.fesetenv(saved)
    assert not flushed.any()
    assert (total.view("u4"), mean.view("u4"), listed) == (14, 7, x.tolist())


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ulpsum.norm(X * 1j), "only sum, mean and diff"),
        (lambda: ulpsum.var([1j]), "complex"),
        (lambda: ulpsum.explain(np.ma.masked_less(X, 0)), "mask"),
        (lambda: ulpsum.sum(np.arange(3)), "not int64"),
        (lambda: ulpsum.sum(b"12345678"), "format is 'B'"),
        (lambda: ulpsum.sum("12"), "cannot sum a str"),
        (lambda: ulpsum.sum([1, 2**53 + 1]), "item 1, 9007199254740993, is not exactly"),
        (lambda: ulpsum.sum([np.int64(2**53 + 1)]), "not exactly a float"),
        (lambda: ulpsum.sum([Fraction(1, 3)]), "not exactly a float"),
        (lambda: ulpsum.sum([[1], [1, 2]]), "row 1 has shape"),
        (lambda: ulpsum.sum(X, axis=1), "axis 1 is out of range"),
        (lambda: ulpsum.sum(X, axis=(0, -1)), "twice"),
        (lambda: ulpsum.sum(X, dtype=int), "not int"),
        (lambda: ulpsum.sum(X, method="kahn"), "not a method"),
        (lambda: ulpsum.sum(X.reshape(2, -1), axis=0, method="kahan"), "only the exact"),
        (lambda: ulpsum.dot(X, X[1:]), "one length"),
        (lambda: ulpsum.diff(X, X[1:]), "shapes differ"),
        (lambda: ulpsum.Accumulator.from_vector([1] * 75), "not a sum of"),
        (lambda: ulpsum.Accumulator.from_vector([1]), "75 values"),
    ],
)
def test_what_cannot_be_done_raises_its_cause(call, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        call()


def test_accumulators_merge_pickle_and_export():
    parts = [ulpsum.Accumulator(chunk) for chunk in np.array_split(X, 7)]
    total = ulpsum.Accumulator.from_vector(np.sum([part.export() for part in parts], axis=0))
    assert total == sum(parts, ulpsum.Accumulator()) == pickle.loads(pickle.dumps(total))
    assert (total.count, total.sum()) == (X.size, math.fsum(X))
    assert total.mean(np.float32) == ulpsum.mean(X, dtype=np.float32)
    assert b"ulpsum._" not in pickle.dumps(total)


def test_threads_may_share_an_accumulator():
    total = ulpsum.Accumulator()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(total.add, np.array_split(X, 64)))
    assert total.sum() == math.fsum(X)


@pytest.mark.parametrize("start", ["fork", "spawn"])
@pytest.mark.filterwarnings("ignore:.*fork")
def test_multiprocessing(start):
    want = ulpsum.sum(X)  # starts the parent's threads
    with multiprocessing.get_context(start).Pool(2) as pool:
        assert pool.map_async(ulpsum.sum, [X, X]).get(120) == [want, want]


def test_a_child_may_import_it_after_its_parent_used_openmp():
    script = f"""
import array, ctypes, os, signal
x = array.array("d", [1]) * 1000000
ctypes.CDLL("{BUILD}/libulpsum.so").ulpsum_f64(ctypes.c_void_p(x.buffer_info()[0]), ctypes.c_size_t(len(x)))
if os.fork() == 0:
    signal.alarm(60)
    import ulpsum
    print(ulpsum.sum(x))
else:
    os.wait()
"""
    assert (
        run(sys.executable, "-c", script, env={**IMPORTABLE, "OMP_NUM_THREADS": "2"}).stdout == "1000000.0\n"
    )


def test_explain():
    x = np.abs(X[:100000]).astype("f4")
    loop = np.cumsum(x)[-1]
    found = ulpsum.explain(x, loop, float(str(loop)), f"{loop:.8g}", ulpsum.sum(x), 5)
    assert [result.verdict for result in found.results] == ["reproduced"] * 3 + ["correct", "impossible"]
    assert found.methods["sequential"] == loop
    assert "a left-to-right loop" in str(found)
    found = ulpsum.explain([8.4, 8.9], "17", "1.73D+01", np.int64(17))
    assert [result.verdict for result in found.results] == ["suspicious", "correct", "impossible"]


def test_diff():
    a = X.reshape(1000, 1000)
    b = a.copy()
    b[617, 41] *= 1.001
    found = ulpsum.diff(a, b)
    assert (found.verdict, found.differing, found.worst) == ("unexplained", 1, [(617, 41)])
    assert ulpsum.diff(a, a.astype("f4")).verdict == "precision"
    assert str(ulpsum.diff(0.1 + 0.2, 0.3)).startswith("rounding")
