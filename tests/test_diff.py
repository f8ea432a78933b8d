import numpy as np
import pytest
from conftest import ulpsum, ulpsum_json, words

RNG = np.random.default_rng(1)
MATRIX = RNG.normal(size=(5, 10))
TERMS = RNG.random((20, 5000))
STEPS = np.arange(20) * 0.005 + 0.25
LEVELS = np.append(RNG.integers(0, 255, 197), [255] * 3)


def curve(values):
    return "".join(f"{step:.3f},{value:.17g}\n" for step, value in zip(STEPS, values, strict=True))


def check(arguments, verdict, *phrases):
    status = int(verdict in ("truncation", "systematic", "unexplained", "mismatched"))
    assert ulpsum_json("diff", *arguments, status=status)["verdict"] == verdict
    report = words("diff", *arguments, status=status)
    assert report.startswith(verdict)
    assert [phrase for phrase in phrases if phrase not in report] == []


def test_printing(save):
    check(
        [save(MATRIX, fmt="%.15g"), save(MATRIX, fmt="%g")],
        "printing",
        "B was printed with 6 digits",
        "%.17g",
    )
    check([save(MATRIX, fmt="%.4f"), save(MATRIX)], "printing", "A was printed")


def test_a_curve_reordered_narrowed_or_wrong(save):
    a = save(curve(TERMS.sum(axis=1)))
    check([a, save(curve(np.cumsum(TERMS, axis=1)[:, -1]))], "rounding", "The largest gap is", "column 2")
    check([a, save(curve(TERMS.sum(axis=1).astype("f4")))], "precision", "B's column 2 holds f32 values")
    check([a, save(curve(TERMS.sum(axis=1) * 3.6))], "systematic", "column 2", "factor of 3.6")


def test_truncation(save):
    check(
        [save(LEVELS, fmt="%d"), save(np.minimum(LEVELS, 254), fmt="%d")],
        "truncation",
        "3 of 200",
        "255 254",
        "A is the larger",
    )


def test_two_numbers():
    check(["1.9148892009282", "1.9023344567543"], "unexplained", "2 digits agree", "unstable")
    check(["500003.75", "500006.8125", "--type=f32"], "rounding", "98 ulps", "usual", "explain")
    check(["-0.5", "-.50"], "identical")
    check(["100", "103"], "unexplained")
    check(["1000000001", "1000000006"], "unexplained")
    check(["16777218", "16777222"], "rounding")
    check(["0.001", "0.0014"], "unexplained")
    check(["1.234", "1.235"], "rounding")
    check(["2251799813685249", "2251799813686249"], "unexplained")
    check(["1e308", "-1e308"], "unexplained", "no digits agree")
    check(["nan", "1"], "unexplained", "NaN")


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_one_bad_value_among_a_million(save, dtype):
    a = (1 + np.random.default_rng(2).random((1000, 1000))).astype(dtype)
    b = np.nextafter(a, a + 1)
    check([save(a), save(b)], "rounding", "B is the larger")
    b[617, 41] *= 1.1
    check([save(a), save(b)], "unexplained", "row 618, column 42", "1 of them is")


def test_what_cancellation_leaves_near_zero_is_not_a_bug(save):
    check([save(np.array([1, 3e-17, 2])), save(np.array([1, -8e-17, 2]))], "rounding")


def test_few_bits_left_by_cancellation_are_not_taken_for_a_narrow_type(save):
    exact = np.random.default_rng(3).uniform(0.7, 1.4, 100)
    check([save((exact + 2.0**45) - 2.0**45), save(exact)], "unexplained")
    check([save((exact * 100).astype("f2").astype("f8")), save(exact * 100)], "precision", "holds f16")


def test_a_shared_fill_value_or_a_column_of_integers_excuses_nothing(save):
    check([save("9.96921e36 1.5 2.5"), save("9.96921e36 -7.5 500.5")], "unexplained")
    check([save("0 0 250"), save("0.4 -0.45 250")], "unexplained")


def test_a_large_column_does_not_excuse_a_small_one(save):
    check(
        [save(np.array([[1e9, 1e-9], [2e9, 2e-9]])), save(np.array([[1e9, 1e-9], [2e9, 3e-9]]))],
        "unexplained",
    )


def test_types_and_formats_mix(save):
    check([save(MATRIX), save(MATRIX.astype("f4"))], "precision", "holds f32")
    check(
        [save(MATRIX.astype("f4").tobytes(), ".bin"), save(MATRIX.ravel().astype("f4")), "--type=f32"],
        "identical",
    )
    check([save("t,v\nx,nan\ny,2\n"), save(np.array([np.nan, 2]))], "identical")


def test_the_limit_alone_decides_the_status():
    assert ulpsum_json("diff", "1", "1.0000000000000004", "--max-ulps=1", status=1)["max_ulps"] == 2
    assert ulpsum_json("diff", "1", "9", "--max-ulps=1e30")["verdict"] == "unexplained"


def test_arrays_that_do_not_pair_up_are_refused(save):
    message = ulpsum("diff", save(MATRIX), save(MATRIX.T, fmt="%g"), status=2).stderr
    assert "(5, 10)" in message
    assert "(10, 5)" in message
    assert (
        "different orders"
        in ulpsum("diff", save("a,b\n1,2\n3,4\n"), save("b,a\n2,1\n4,3\n"), status=2).stderr
    )
