"""Arrays as programs print them."""

import json
import math

import numpy as np
import pytest
from conftest import ulpsum, ulpsum_json


@pytest.mark.parametrize(
    ("text", "total", "type_name"),
    [
        ("array([1.5, 2. ])", "3.5", "f64"),
        ("[1.5, 2.5, 3.0]", "7", "f64"),
        ("(1,2,3)", "6", "f64"),
        ("[]", "0", "f64"),
        ("[[1. 2.]\n [3. 4.]]\n", "10", "f64"),
        ("[\n  1.5,\n  null,\n  2\n]\n", "3.5", "f64"),
        ("array([0.1, 0.2], dtype=float32)", "0.3", "f32"),
        ("Array([[0.5],\n       [0.25]], dtype=bfloat16, weak_type=True)", "0.75", "f32"),
        ("array([], shape=(0, 3), dtype=float64)", "0", "f64"),
        ("tensor([0.1000, 0.2000], device='cuda:0', grad_fn=<AddBackward0>)", "0.3", "f32"),
        ("tensor([0.5, 1e+100], dtype=torch.float64)", "1e+100", "f64"),
        ("tensor([16777217, 2])", "16777219", "f64"),
        ("Parameter containing:\ntensor([1., -inf], requires_grad=True)", "-inf", "f32"),
        ("[np.float32(0.1), np.float32(0.2)]", "0.3", "f32"),
        ("[tensor(1.), tensor(2.)]", "3", "f32"),
        (">>> x\narray([1.5, 2. ])\n", "3.5", "f64"),
        ("x = np.array([1, 2.5]);", "3.5", "f64"),
    ],
)
def test_in_a_file_a_pipe_or_an_argument(save, text, total, type_name):
    for found in (
        ulpsum_json("sum", save(text, ".txt")),
        ulpsum_json("sum", "-", input=text),
        ulpsum_json("sum", text),
    ):
        assert (found["decimal"], found["type"]) == (total, type_name)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_numpy_prints_keep_their_shape_and_type(save, dtype):
    x = np.random.default_rng(1).normal(size=(2, 3, 20)).astype(dtype)
    with np.printoptions(floatmode="unique"):
        found = ulpsum_json("diff", save(repr(x), ".txt"), save(x))
    assert found["verdict"] == "identical"


def test_axes_and_columns():
    assert ulpsum("sum", "[[1, 2], [30, 40]]", "--axis=1").stdout == "3\n70\n"
    assert ulpsum("sum", "[[1, 2], [30, 40]]", "--column=2").stdout == "42\n"


def test_a_long_list_streams():
    values = np.random.default_rng(2).normal(size=200000).tolist()
    assert float(ulpsum("sum", "-", input=json.dumps(values)).stdout) == math.fsum(values)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (repr(np.arange(5000.0)), "elided"),
        (str(np.ones((100, 100))), "elided"),
        ("tensor([0.1,  ..., 0.2])", "elided"),
        ("[1.5, 2.5", "ends too soon"),
        ("[[1, 2], [3]]", "differ in length"),
        ("[1, [2]]", "nested unequally"),
        ("[1, 2]\n[3, 4]", "more text follows"),
        ("array([1.+2.j])", "expected a real number"),
        ("array([1., 2.], dtype=float128)", "only f16"),
        ("[np.float32(1), 0.1]", "differ in type"),
        (repr(np.ma.masked_less([1.0, 2], 2)), "masked"),
        ("[" * 100 + "1" + "]" * 100, "32 dimensions"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_not_a_whole_array_is_refused(text, cause):
    assert cause in ulpsum("sum", "-", input=text, status=2).stderr


def test_a_stated_type_is_not_overruled():
    assert "holds f32, not f64" in ulpsum("sum", "array([1.], dtype=float32)", "--type=f64", status=2).stderr


def test_brackets_in_a_table_are_not_an_array():
    assert ulpsum("sum", "-", input="[m]\n1.5\n2\n").stdout == "3.5\n"
    assert ulpsum("sum", "-", "--column=2", input="[0] 1.5\n[1] 2\n").stdout == "3.5\n"
