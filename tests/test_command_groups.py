"""The command's groups, running sums and windows."""

import numpy as np
import pytest
from conftest import ulpsum, ulpsum_json

SALES = "city,price,amount\nOslo,1e16,1\nLima,2,3\nOslo,1,2\n\nOslo,-1e16,1\nLima,6,1\n"


@pytest.mark.parametrize(
    "text",
    [
        SALES,
        SALES.replace(",", ";"),
        SALES.replace(",", "\t").replace("\n", "\r\n"),
        SALES.replace(",", "  "),
        "Sales\n\n" + SALES.replace("city", "City").replace("Oslo", '"Oslo"'),
    ],
)
def test_text_labels(text, device):
    done = ulpsum("sum", "-", "--by=city", "--column=price", f"--device={device}", input=text)
    assert done.stdout == "Oslo\t1\nLima\t8\n"


def test_every_statistic_and_weights():
    found = ulpsum_json("mean", "-", "--by=city", "--column=price", "--weights=amount", input=SALES)
    assert (found["labels"], found["decimal"], found["shape"]) == (["Oslo", "Lima"], ["0.5", "3"], [2])
    assert ulpsum("std", "-", "--by=1", "--column=2", input=SALES).stdout.endswith("Lima\t2\n")
    assert ulpsum("sum", "-", "--by=city", "--column=all", input=SALES).stdout == "Oslo\t1\t4\nLima\t8\t4\n"


def test_odd_labels_and_empty_cells():
    text = 'x,key\n1,7\n2,07\n,gap\n4,\n8,"a\tb"\n16,Total\n32,7\n'
    found = ulpsum_json("mean", "-", "--by=key", input=text)
    assert found["labels"] == ["7", "07", "gap", "", "a\tb", "Total"]
    assert (found["decimal"], found["empty_cells"]) == (["16.5", "2", "nan", "4", "8", "16"], 1)
    assert "\n\t4\na\\x09b\t8\n" in ulpsum("sum", "-", "--by=key", input=text).stdout


def test_numbers_as_labels_without_a_header():
    assert ulpsum("sum", "-", "--by=1", input="3 1.5\n5 2.5\n3 4.5\n").stdout == "3\t6\n5\t2.5\n"


def test_running_sums(save, device):
    assert ulpsum("cumsum", "-", f"--device={device}", input="1e100\n1\n-1e100\n").stdout.split()[-1] == "1"
    matrix = save(np.float32([[1, 2], [3, 4]]))
    assert ulpsum("cumsum", matrix, "--axis=0", f"--device={device}").stdout == "1 2\n4 6\n"
    assert ulpsum("cumsum", matrix).stdout == "1\n3\n6\n10\n"
    assert ulpsum("cumsum", "-", "--skip-nan", input="1\nnan\n2\n").stdout == "1\n1\n3\n"


def test_windows():
    assert ulpsum("sum", "-", "--window=2", input="1e100\n1\n2\n").stdout == "nan\n1e+100\n3\n"
    done = ulpsum("mean", "-", "--window=2", "--min-count=1", "--skip-nan", input="1\nnan\n2\n4\n")
    assert done.stdout == "1\n1\n2\n3\n"


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["--by=town", "--column=price"], "there is no column 'town'"),
        (["--by=city"], "which column is meant"),
        (["--by=price", "--column=price"], "the same column"),
        (["--by=city", "--window=2"], "does not go with"),
        (["--min-count=2"], "needs a --window"),
        (["--window=0"], "--window needs a whole number from 1"),
        (["--window=2", "--method=kahan"], "the exact method"),
    ],
)
def test_mistakes_are_named(arguments, phrase):
    assert phrase in ulpsum("sum", "-", *arguments, input=SALES, status=2).stderr


def test_windows_run_along_a_single_row():
    assert ulpsum("sum", "-", "--window=2", input="1 2 3 4\n").stdout.split() == ["nan", "3", "5", "7"]
