"""What diff says of pairs whose cause is known."""

import json
import sys

import ml_dtypes
import numpy as np
import pytest
import ulpsum
from conftest import ROOT, ulpsum_json, words

sys.path.insert(0, str(ROOT / "bench" / "verdicts"))
import count
import held_out
import tuning
from setting import layer_norm


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype("f4")


def said(comparison):
    assert "cannot" not in str(comparison)
    return " ".join(str(comparison).split())


def to_tf32(x):
    return ((x.view("u4") + 0x1000) & 0xFFFFE000).view("f4")


def to_bf16(x):
    return x.astype(ml_dtypes.bfloat16).astype("f4")


@pytest.mark.parametrize("name", count.TYPES)
def test_no_correct_kind_is_accused_and_few_bugs_pass(monkeypatch, name):
    monkeypatch.setattr(count, "SHAPES", [(3, 50), (16, 300)])
    monkeypatch.setattr(count, "SEEDS", 1)
    correct = tuning.KINDS.correct + held_out.KINDS.correct
    assert [kind.__name__ for kind in correct if count.tally(kind, name, False)["ulpsum"]] == []
    bugs = [count.tally(kind, name, True) for kind in tuning.KINDS.bugs + held_out.KINDS.bugs]
    assert sum(bug["ulpsum"] for bug in bugs) >= 0.9 * sum(bug["pairs"] for bug in bugs)


def test_n_for_n_minus_one(save):
    x = normal(64, 4096)
    paths = save(x.var(1)), save(x.var(1, ddof=1))
    found = ulpsum_json("diff", *paths, status=1)
    assert (found["verdict"], found["suspects"]) == ("systematic", ["n - 1"])
    assert found["factor"] == pytest.approx(4096 / 4095, rel=1e-7)
    assert "4096/4095" in words("diff", *paths, status=1)
    assert "square root of 4095/4096" in said(ulpsum.diff(layer_norm(x), layer_norm(x, ddof=1)))
    assert not ulpsum.diff(layer_norm(x), layer_norm(x, epsilon=1e-4)).ok


def test_a_common_factor_or_offset():
    x = normal(1000).astype(ml_dtypes.bfloat16)
    assert ulpsum.diff(x, (1.08 * x.astype("f4")).astype(x.dtype)).verdict == "systematic"
    assert "minus a common offset of 0.25" in said(ulpsum.diff(normal(100), normal(100) - 0.25))


@pytest.mark.parametrize("seed", range(6))
def test_a_column_of_two_values_gives_no_scale(seed):
    a, b = normal(2, 1024, seed=seed), normal(1024, 16384, seed=seed + 10)
    assert ulpsum.diff(a @ b, (a.astype("f8") @ b).astype("f4")).verdict == "rounding"


@pytest.mark.parametrize(("precision", "narrow"), [("tf32", to_tf32), ("bf16", to_bf16)])
def test_narrower_arithmetic_is_suspected_and_can_be_accepted(save, precision, narrow):
    a, b = normal(64, 512), normal(512, 96, seed=1)
    paths = save(a @ b), save(narrow(a) @ narrow(b))
    assert ulpsum_json("diff", *paths, status=1)["suspects"][0] == precision
    assert f"--precision {precision}" in words("diff", *paths, status=1)
    assert ulpsum_json("diff", *paths, "--precision", precision)["verdict"] == "rounding"
    assert f'precision="{precision}"' in said(ulpsum.diff(a @ b, narrow(a) @ narrow(b)))
    assert not ulpsum.diff(a @ b, narrow(a[:, 1:]) @ narrow(b[1:]), precision=precision).ok


def test_pasted_results():
    a = "array([[ 6.1728387, 13.580245 ], [13.580245 , 30.864195 ]], dtype=float32)"
    b = "Array([[ 6.175251, 13.585552], [13.585552, 30.876255]], dtype=float32)"
    assert "tf32" in ulpsum_json("diff", a, b, status=1)["suspects"]
    assert ulpsum_json("diff", a, b, "--precision=tf32")["ok"]


@pytest.mark.parametrize(
    ("a", "b", "verdicts"),
    [
        ("tensor(5000.9077)", "tensor(5000.8501, device='cuda:0')", ["rounding"]),
        ("2.9438826441765", "2.9438824653625", ["rounding", "precision"]),
        ("16782321.0", "16782320.0", ["precision"]),
        ("tensor([1., 1.])", "tensor([2., 0.])", ["unexplained"]),
        ("[1, 1]", "[2, 0]", ["unexplained"]),
    ],
)
def test_numbers_as_people_report_them(a, b, verdicts):
    assert ulpsum_json("diff", a, b, status=int("unexplained" in verdicts))["verdict"] in verdicts


def test_two_lone_numbers_get_what_would_explain_them():
    report = words("diff", "6.5294e-08", "0", status=1)
    assert "without the inputs' scale" in report
    assert "cannot" not in report
    assert "ulpsum explain" in report
    assert ulpsum.diff(2.9438826441765, 2.9438824653625).ok
    assert not ulpsum.diff(1.234, 1.235).ok


@pytest.mark.parametrize(
    ("where", "phrase"),
    [
        (np.s_[:, :, -1], "last"),
        (np.s_[:, :, 31::32], "every 32nd"),
        (np.s_[2, 5, 70], "[2, 5, 70]"),
    ],
)
def test_it_says_where_the_gaps_lie(where, phrase):
    a = normal(4, 8, 128)
    b = a.copy()
    b[where] += 1 + abs(normal(*b[where].shape))
    found = ulpsum.diff(a, b)
    assert phrase in said(found)
    assert a[found.worst[0]] != b[found.worst[0]]


def test_the_reference_tells_which_side_is_nearer(save):
    x = abs(normal(50, 20000))
    loop, pairwise, truth = np.cumsum(x, 1)[:, -1], x.sum(1), x.sum(1, dtype="f8")
    assert ulpsum_json("diff", save(loop), save(pairwise), "--reference", save(truth))["nearer"] == "b"
    assert ulpsum.diff(pairwise, loop, reference=truth).nearer == "a"
    with pytest.raises(ValueError, match="reference"):
        ulpsum.diff(pairwise, loop, reference=truth[1:])


def test_complex_arrays(save):
    x = normal(16, 256)
    a, b = np.fft.fft(x), np.fft.fft(x * 3) / 3
    assert ulpsum_json("diff", save(a), save(b))["verdict"] == "rounding"
    b[3, 7] = b[3, 7].conjugate()
    worst = ulpsum_json("diff", save(a), save(b), status=1)["worst"][0]
    assert (worst["index"], worst["part"]) == ([3, 7], "imaginary")
    assert ulpsum.diff(a.T, b.T).worst[0] == (7, 3)
    assert ulpsum.diff([1 + 2j, 3], [1 + 2j, 3.0]).verdict == "identical"
    assert not ulpsum.diff(1 + 2j, 1 - 2j).ok


def test_large_files_in_either_order_give_the_same_places(save):
    a = normal(1500, 1500)
    b = a.copy()
    b[1400, 3] += 1
    for x, y in [(a, b), (np.asfortranarray(a), b), (np.asfortranarray(a), np.asfortranarray(b))]:
        found = ulpsum_json("diff", save(x), save(y), status=1)
        assert found["worst"][0]["index"] == [1400, 3], json.dumps(found)


def test_a_report_is_neither_true_nor_false():
    x = normal(10)
    for report in (ulpsum.diff(x, x + 1), ulpsum.explain(x, 0.0)):
        assert report.ok is False
        with pytest.raises(TypeError, match=r"\.ok"):
            bool(report)


def test_assert_close():
    x = normal(100, 100)
    ulpsum.testing.assert_close(x.sum(1), np.cumsum(x, 1)[:, -1])
    with pytest.raises(AssertionError, match=r"^systematic: B is A times a common factor of 1\.01"):
        ulpsum.testing.assert_close(x, 1.01 * x)
    with pytest.raises(AssertionError, match="limit of 0 ulps"):
        ulpsum.testing.assert_close(x, np.nextafter(x, 9), max_ulps=0)
    with pytest.raises(ValueError, match="not a precision"):
        ulpsum.testing.assert_close(x, x, precision="fp8")
