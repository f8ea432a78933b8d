import random
import sys

import numpy as np
import pytest
from conftest import ulpsum_json, words


def judge(path, *results, options=()):
    texts = [result if isinstance(result, str) else repr(float(result)) for result in results]
    return ulpsum_json("explain", path, *texts, *options, status=None)["results"]


@pytest.mark.parametrize(
    ("text", "options", "result", "verdict", "phrases"),
    [
        (
            "0.1\n" * 250000,
            [],
            "24999.999999916694",
            "reproduced",
            ["a left-to-right loop", "rounds to 25000."],
        ),
        ("0.1\n" * 12, [], "1.2000000000000002", "correct", ["1.2 looks tidier", "slightly high"]),
        ("0.1\n" * 12, [], "1.2", "reproduced", ["rounds to 1.2000000000000002"]),
        (
            "0.5\n" * 10000,
            ["--type=bf16"],
            "128",
            "reproduced",
            ["bf16 accumulator stopped growing after 256"],
        ),
        ("1\n" * 40000, ["--type=f32"], "70788", "impossible", ["Every order is exact", "a bug"]),
        (
            " ".join(map(str, range(1, 1001))),
            ["--type=f32"],
            "492528",
            "impossible",
            ["without the last 8 values"],
        ),
        ("9007199254740992 1 1 0", [], "9007199254740992", "reproduced", ["a left-to-right loop"]),
        ("1e308 1e308 -1e308", [], "inf", "reproduced", ["overflow"]),
        ("1e100 1 -1e100", [], "0", "reproduced", ["Cancellation"]),
        ("inf 10", [], "nan", "reproduced", ["textbook Kahan"]),
        ("nan 10", [], "10", "impossible", ["a NaN"]),
        ("0.1 0.2", [], "-inf", "impossible", ["overflow"]),
        ("-0x1.5555555555555p0 -1", [], "-2.33333", "correct", ["every value that prints so"]),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_verdicts_and_what_they_say(save, text, options, result, verdict, phrases):
    path = save(text)
    report = words("explain", path, result, *options, status=int(verdict == "impossible"))
    assert report.startswith(f"{result} is {verdict}")
    assert [phrase for phrase in phrases if phrase not in report] == []
    assert judge(path, result, options=options)[0]["verdict"] == verdict


def loop(values):
    return np.cumsum(values, dtype=values.dtype)[-1]


def halving(values):
    return values[0] if len(values) == 1 else halving(values[: len(values) // 2] + values[len(values) // 2 :])


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("n", [7, 100, 1003, 100003])
def test_the_orders_that_people_run_are_named(save, dtype, n):
    rng = np.random.default_rng(n)
    x = (rng.normal(size=n) * 2.0 ** rng.integers(0, 20, n)).astype(dtype)
    x[n // 2] -= x.sum()  # cancellation sets the orders apart
    lanes = np.cumsum(np.append(x, np.zeros(-n % 4, dtype)).reshape(-1, 4), axis=0)[-1]
    orders = {
        "NumPy's pairwise": x.sum(),
        "left-to-right": loop(x),
        "right-to-left": loop(x[::-1]),
        "in 4 lanes": halving(lanes),
        "over 3 threads": loop(np.array([loop(chunk) for chunk in np.array_split(x, 3)])),
        "Python's sum" if sys.version_info >= (3, 12) else "loop, in f64": sum(x.tolist()),
    }
    if n > 10000:
        shape = ["--method=tree", "--tree-blocks=8", "--tree-threads=512"]
        orders["8 blocks of 512"] = float.fromhex(ulpsum_json("sum", save(x), *shape)["hex"])
    results = judge(save(x), *(float(result).hex() for result in orders.values()))
    for name, result in zip(orders, results, strict=True):
        assert result["verdict"] == "correct" or any(name in order for order in result["orders"]), name
    assert n < 1000 or sum(result["verdict"] == "reproduced" for result in results) >= 5


def random_tree(values, rng, flush):
    """Adds in a random order, from chain-like to bushy, and may narrow at the end."""
    tiny = np.finfo(values.dtype).tiny if flush else 0
    terms = [value * (abs(value) >= tiny) for value in values]
    rng.shuffle(terms)
    bushiness = rng.random()
    while len(terms) > 1:
        total = terms.pop() + terms.pop()
        terms.insert(
            rng.randrange(len(terms) + 1) if rng.random() < bushiness else len(terms),
            total * (not abs(total) < tiny),
        )
    return terms[0].astype(rng.choice([values.dtype] * 4 + ["f2", "f4"]))


@pytest.mark.parametrize("seed", range(60))
def test_no_real_order_is_ever_called_impossible(save, seed):
    rng, chooser = np.random.default_rng(seed), random.Random(seed)
    dtype = np.dtype(["f4", "f8", "f2"][seed % 3])
    limits = np.finfo(dtype)
    n = chooser.choice([2, 3, 10, 300, 3000])
    scale = chooser.choice([1, 1, 1000, float(limits.max) / 5, float(limits.tiny)])
    shapes = [
        rng.random(n),
        rng.uniform(-1, 1, n),
        np.append(1, np.full(n, limits.eps / 2.01)),
        rng.integers(0, 9, n) / 8,
    ]
    x = (chooser.choice(shapes) * scale).astype(dtype)
    with np.errstate(all="ignore"):
        sums = [float(random_tree(x, chooser, flush=k % 2)) for k in range(8)] + [float(loop(x))]
    results = [form % total for total in sums for form in ("%r", "%g", "%.9g")]
    name = f"--type=f{8 * dtype.itemsize}"
    files = [(save(x), [])] + [(save(x, fmt=form), [name]) for form in ("%g", "%.3f", "%.2e", "%.17g")]
    if dtype != "f2":
        files += [(save(x, fmt=form), []) for form in ("%g", "%.9g", "%f", "%s")]
    for path, options in files:
        for result in judge(path, *results, options=options):
            assert result["verdict"] != "impossible", (path, result)


def test_the_verdicts_between_a_match_and_a_proof(save):
    x = np.random.default_rng(1).random(100000).astype("f4")
    truth = np.float32(x.sum(dtype="f8"))
    results = judge(save(x), *(truth + np.spacing(truth) * np.float32(ulps) for ulps in (-50, 20000, 200000)))
    assert [result["verdict"] for result in results] == ["plausible", "suspicious", "impossible"]
    assert abs(results[0]["ulps"] - 50) <= 0.5


def test_a_dropped_or_doubled_end_is_recognised(save):
    x = np.random.default_rng(2).random(5000)
    slips = {
        "dropped tail": x[:-17].sum(),
        "dropped head": x[17:].sum(),
        "doubled tail": x.sum() + x[-17:].sum(),
        "doubled head": x.sum() + x[:17].sum(),
    }
    results = judge(save(x), *slips.values(), x.sum() + 3.3)
    assert [(result.get("sign"), result["sign_values"]) for result in results] == [(s, 17) for s in slips] + [
        (None, 0)
    ]


@pytest.mark.parametrize("form", ["%s", "%.9g", "%.18e"])
def test_printed_f32_is_judged_as_f32(save, form):
    x = np.random.default_rng(3).random(5000).astype("f4")
    report = words("explain", save("\n".join(form % value for value in x)), str(loop(x)))
    assert "is reproduced" in report
    assert "judged as f32" in report


def test_short_results_and_unlisted_orders_are_judged_fairly(save):
    assert judge(save(np.full(1000, 4e-4)), "0")[0]["verdict"] == "suspicious"
    for seed in range(10):
        rng = np.random.default_rng(seed)
        halves, normal = rng.random(1024).astype("f2"), rng.normal(size=20000)
        for path, result in [
            (save(halves), halving(halves)),
            (save(normal), loop(np.sort(normal))),
            (save(normal[:100], fmt="%.2f"), normal[:100].sum()),
        ]:
            assert judge(path, result)[0]["verdict"] in ("correct", "reproduced", "plausible")
    counts = np.random.default_rng(1).integers(1, 10, 100).astype(float)
    assert judge(save(counts), counts[:-1].sum())[0]["sign"] == "dropped tail"


def test_16_bits_do_not_excuse_a_slip_in_wider_input(save):
    report = words("explain", save("1\n" * 1001), "1000", "--type=f64", status=1)
    assert "without the last 1 value" in report
    report = words("explain", save("1\n" * 300), "256", "--type=f64")
    assert "without the last 44 values" in report
    assert "not a bug" not in report


def test_the_errors_of_sorted_orders_excuse_nothing(save):
    x = np.random.default_rng(1).random(1 << 20).astype("f4")
    result = judge(save(x), np.float32(x[:-512].sum(dtype="f8")))[0]
    assert (result["verdict"], result["sign"], result["sign_values"]) == ("suspicious", "dropped tail", 512)


def test_means_are_noticed(save):
    path = save(np.linspace(10000, 1.7, 10000, dtype="f4"))
    report = words("explain", path, "5000.9077", "5000.8501")
    assert "as the mean" in report
    assert "The nearest to the true mean is 5000.8501" in report
    assert [result["of"] for result in judge(path, "tensor(5000.8501)", "70000")] == ["mean", "mean"]
    assert judge(path, "5000.8501", options=["--of=sum"])[0]["verdict"] == "impossible"
    assert "sum over n - 1" in words("explain", path, "5001.35", status=1)


def test_a_sum_that_slipped_is_not_excused_as_a_mean(save):
    report = words("explain", save("1 1"), "1", status=1)
    assert "without the last 1 value" in report
    assert "--of mean" in report


def test_a_stalled_sum_excuses_nothing_else(save):
    path = save(np.ones(2**25, "f4"))
    stalled = judge(path, "0.5", options=["--of=mean"])[0]
    assert (stalled["verdict"], stalled["sign"]) == ("reproduced", "stalled")
    one, little, double = judge(path, "1.0", "1000000", 2**26, options=["--of=sum"])
    assert one["verdict"] == little["verdict"] == double["verdict"] == "suspicious"
    assert judge(path, "1.0")[0]["of"] == "mean"


@pytest.mark.parametrize("seed", range(12))
def test_no_real_mean_is_ever_called_impossible(save, seed):
    rng = np.random.default_rng(seed)
    dtype = np.dtype(["f4", "f8", "f2"][seed % 3]).type
    x = (rng.random([2, 3, 40, 1000][seed % 4]) - seed % 2 / 2).astype(dtype)
    running = dtype(0)
    for count, value in enumerate(x, 1):
        running += (value - running) / dtype(count)
    means = [x.mean(), loop(x) / dtype(len(x)), loop(x / dtype(len(x))), running]
    assert "impossible" not in [result["verdict"] for result in judge(save(x), *means, options=["--of=mean"])]


def test_a_result_is_read_in_the_type_that_it_was_printed_from(save):
    path = save(np.random.RandomState(1).uniform(0, 1, 100000).astype("f2"))
    result = ulpsum_json("explain", path, "49950.0")["results"][0]
    assert (result["type"], float.fromhex(result["hex"])) == ("f16", 49952)


def test_a_match_is_named_only_if_it_is_evidence(save):
    x = np.random.default_rng(4).random(200000).astype("f4")
    near = np.nextafter(np.float32(x.sum(dtype="f8")), np.float32(0))
    report = words("explain", save(x), repr(float(near)))
    assert "likely chance" in report
    assert "lanes" not in report
    assert [result["by_chance"] for result in judge(save(x), near, loop(x))] == [True, False]
