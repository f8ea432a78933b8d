"""ulpsum.audit, on right sums and on planted faults."""

import ctypes
import functools
import itertools
import math

import ml_dtypes
import numpy as np
import pytest
import ulpsum
from conftest import has_gpu


def loop(x):
    return np.cumsum(x)[-1] if len(x) else 0.0


def halves(x):
    x = np.append(x, np.zeros((1 << (len(x) - 1).bit_length()) - len(x), x.dtype))
    while len(x) > 1:
        x = x[: len(x) // 2] + x[len(x) // 2 :]
    return x[0]


def lanes(x, count):
    return np.cumsum(np.append(x, np.zeros(-len(x) % count + count, x.dtype)).reshape(-1, count), 0)[-1]


def beyond(x, first, end):
    """As a pointer would, this reaches outside the array."""
    kind = np.ctypeslib.as_ctypes_type(x.dtype) * (end - first)
    return np.ctypeslib.as_array(kind.from_address(x.ctypes.data + first * x.itemsize))


def block_of_48(x):
    sums, width = lanes(x, 48), 48
    while width := width // 2:
        sums[:width] += sums[width : 2 * width]
    return sums[0]


def sometimes(x, calls=itertools.count()):  # noqa: B008
    return x[len(x) > 500 and next(calls) % 50 == 49 :].sum()


def said(audit):
    return " ".join(audit.findings)


@pytest.mark.parametrize("dtype", ["float32", "float64", "float16", ml_dtypes.bfloat16])
def test_numpy_passes(dtype):
    audit = ulpsum.audit(np.sum, dtype)
    assert audit.ok, str(audit)
    assert audit.failing_length is None
    assert "from 1 to 5000011" in said(audit)
    assert dtype != "float32" or "8 lanes, then neighbours" in said(audit)


@pytest.mark.parametrize("method", ulpsum.METHODS)
def test_our_methods_pass(method):
    audit = ulpsum.audit(functools.partial(ulpsum.sum, method=method))
    assert audit.ok, str(audit)
    assert method != "exact" or "No order shows" in said(audit)


@pytest.mark.parametrize(
    ("f", "length", "phrase"),
    [
        (lambda x: x[: len(x) // 4 * 4].sum(), 1, "1 value was lost: x[0]"),
        (lambda x: x[: len(x) // 256 * 256 or None].sum(), 257, "lost: x[256]"),
        (lambda x: x[:700].sum(), 701, "lost: x[700]"),
        (lambda x: x[:3_000_001].sum(), 3_000_002, "lost: x[3000001]"),
        (lambda x: x.sum() + x[1024::1024].sum(), 1025, "doubled: x[1024]"),
        (lambda x: x[np.arange(len(x)).astype("u2")].sum(), 65537, "lost: x[65536]"),
        (block_of_48, 3, "lost: x[2]"),
        (lambda x: beyond(x, 0, -len(x) // 32 * -32).sum(), 1, "past the end, and adds 31 values"),
        (lambda x: beyond(x, -1, len(x)).sum(), 1, "before the start"),
        (lambda x: x.sum() + 0 * beyond(x, 0, len(x) + 1)[-1], 1, "Multiplying by 0"),
        (lambda x: x.astype(int).sum(), None, "drops fractions"),
        (lambda x: x.sum() + 1, 1, "makes 1 of nothing but zeros"),
        (lambda x: x.astype("f2").sum(dtype="f4"), None, "only 11 bits"),
        (lambda x: abs(x).sum(), None, "this is a bug"),
        (sometimes, None, "race"),
        (lambda x: x.reshape(-1, 2).sum(), None, "failed on 1 value: ValueError"),
    ],
)
def test_planted_faults_are_caught_and_placed(f, length, phrase):
    audit = ulpsum.audit(f)
    assert not audit.ok
    assert phrase in said(audit)
    assert length is None or audit.failing_length == length
    assert "fails its audit" in str(audit)


def test_a_float_in_double_code_is_a_fault():
    audit = ulpsum.audit(lambda x: x.sum(dtype="f4"), "float64")
    assert not audit.ok
    assert "only 24 bits" in said(audit)


@pytest.mark.parametrize(
    ("f", "phrase"),
    [
        (loop, "one loop from left to right"),
        (lambda x: loop(x[::-1]), "one loop from right to left"),
        (lambda x: halves(lanes(x, 8)), "8 lanes, then halves"),
        (lambda x: loop(lanes(x, 4)), "4 lanes, then lanes in turn"),
        (lambda x: loop(np.array([loop(c) for c in np.array_split(x, 3)], x.dtype)), "3 blocks of 1366"),
        (lambda x: x.sum(dtype="f8"), "53 bits"),
        (np.nansum, "With a NaN it gives 1999"),
        (lambda x: np.cumsum(x)[-1], "With no values it fails: IndexError"),
        (lambda x: x[~(abs(x) < 2.0**-126)].sum() if len(x) == 100 else x.sum(), "flushes subnormal"),
        (lambda x: np.roll(x, np.random.randint(99)).sum(), "only the order changes"),
    ],
)
def test_what_is_found_out_about_a_right_sum(f, phrase):
    audit = ulpsum.audit(f)
    assert audit.ok, str(audit)
    assert phrase in said(audit)


def test_the_tree_is_drawn():
    assert "  x[0]  --+--+--+--+-- sum\n  x[8]  --+  |  |  |\n  x[4]  --+--+  |  |\n" in str(
        ulpsum.audit(halves)
    )


def test_a_hang_is_reported_and_an_interrupt_gets_through(monkeypatch):
    def interrupted(_):
        raise KeyboardInterrupt

    monkeypatch.setattr("ulpsum._audit.PATIENCE_SECONDS", 0.5)
    audit = ulpsum.audit(lambda x: x.sum() if len(x) != 33 else sum(1 for _ in itertools.count()))
    assert "failed on 33 values: it hangs" in said(audit)
    with pytest.raises(KeyboardInterrupt):
        ulpsum.audit(interrupted)
    with pytest.raises(TypeError, match="like must be"):
        ulpsum.audit(math.fsum, like=ctypes.c_float())


@pytest.mark.parametrize("library", ["torch", "jax", "cupy"])
def test_other_libraries_pass(library, device):
    module = pytest.importorskip(library)
    if library == "cupy" and (device == "cpu" or not has_gpu()):
        pytest.skip("CuPy is for GPUs")
    if library == "torch":
        like = module.zeros(1, device="cuda" if device == "gpu" else "cpu")
    else:
        like = module.zeros(1) if library == "cupy" else module.device_put(1.0, module.devices(device)[0])
    audit = ulpsum.audit(lambda x: x.sum(), like=like)
    assert audit.ok, str(audit)
