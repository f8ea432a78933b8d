"""A table is read in one way only if every reading that fits agrees. Otherwise each is offered."""

import collections
import csv
import io
import json
import math
import random
import shlex
import zlib

import numpy as np
import pandas as pd
import pytest
from conftest import ulpsum, ulpsum_json


def offered(message):
    """The options for each reading that a message shows."""
    return [shlex.split(line.split(" is ")[0]) for line in message.splitlines() if line.startswith("  --")]


@pytest.mark.parametrize(
    ("text", "command", "answers"),
    [
        ("12,50\n3,99\n100,25\n", "sum", {"116.74", "289"}),
        ("1,234\n12,345\n", "sum", {"13.579", "13579", "592"}),
        ("1 234.50\n12 345.25\n", "sum", {"13579.75", "592.75"}),
        ("1 234\n12 345\n", "sum", {"13579", "592"}),
        ("name;amt\na;1,234\nb;999\n", "sum", {"1000.234", "2233"}),
        ("name;amt\na;1.234\nb;999\n", "sum", {"1000.234", "2233"}),
        ("Room 101,5\nRoom 102,25\n", "sum", {"30", "203.75"}),
        ("0\n1.5\n2.5\n", "mean", {"2", "1.3333333333333333"}),
        ("0,1\n0.5,1.25\n", "sum", {"2.75", "1.75"}),
        ("0,1.5\n1,2.5\n2,3\n", "sum", {"10", "7"}),
        ("x\n2\t1.5\n5\t2.5\n", "sum", {"4", "11"}),
        ("k,1,2\na,1.5,2.5\nb,3.5,4.5\n", "sum --column=all", {"12", "15"}),
        ("name,2020\nA,1.5\nB,3.5\n", "sum", {"5", "2025"}),
        ("id,amt\n#1001,1000\n#1002,500\nR-7,1\n", "sum --column=amt", {"1", "1501"}),
        ("id,amt\n" + "a,1\n" * 2000 + "#7,5\n", "sum", {"2000", "2005"}),
        (",0,1\n0,1.5,10\n1,2.5,20\n", "sum --column=1", {"1", "30"}),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_each_reading_is_offered_with_options_that_pick_it(save, text, command, answers):
    arguments = [*command.split(), save(text)]
    choices = offered(ulpsum(*arguments, status=2).stderr)
    more = ["--column=all"] if "--column" not in command else []
    assert {ulpsum(*arguments, *more, *options).stdout.strip() for options in choices} == answers


def test_readings_that_agree_need_no_option(save):
    assert ulpsum("sum", save("0\n1.5\n2.5\n")).stdout == "4\n"
    assert ulpsum("sum", save("0,1.5\n1,2.5\n"), "--column=2").stdout == "4\n"


def test_a_writer_that_pads_would_not_write_a_bare_zero(save):
    done = ulpsum("mean", save("0\n1.5\n2.0\n"))
    assert done.stdout == "1.75\n"
    assert "line 1, '0'" in done.stderr


def test_a_column_that_starts_empty_beside_an_index(save):
    assert (
        ulpsum("sum", save(pd.Series(np.ones(3000), name="x").rolling(1440).mean().to_csv())).stdout
        == "1561\n"
    )


@pytest.mark.parametrize("shape", [(3, 45000), (2, 200000)])
def test_rows_longer_than_the_buffer(save, shape):
    values = np.random.default_rng(1).random(shape)
    names = ",".join(map(str, range(shape[1])))
    text = f",{names}\n" + "".join(
        f"{i},{','.join(map(repr, row))}\n" for i, row in enumerate(values.tolist())
    )
    assert float(ulpsum("sum", save(text), "--column=all").stdout) == math.fsum(values.ravel())


def test_diff_asks_whether_a_column_is_a_name_or_a_position(save):
    a, b = save(",0,1\n0,1.5,2.5\n"), save(",0,1\n0,1.5,9.5\n")
    assert "a name or a position" in ulpsum("diff", a, b, "--column=1", status=2).stderr
    assert ulpsum_json("diff", a, b, "--column=name:1", status=1)["differing"] == 1


def test_a_column_of_totals_is_not_added_again(save):
    assert "named as a total" in ulpsum("sum", save("k,a,b,All\nx,1,2,3\n"), "--column=all", status=2).stderr


def random_values(chooser, rng):
    rows = chooser.choice([1, 2, 3, 10, 50, 1500])
    columns = chooser.choice([1, 1, 2, 3, 7] + [300] * (rows < 50))
    kind = chooser.choice(["normal", "uniform", "money", "counts", "halves"])
    shape = (rows, columns)
    return {
        "normal": lambda: rng.normal(size=shape) * 10.0 ** chooser.randint(-6, 6),
        "uniform": lambda: rng.random(shape),
        "money": lambda: np.round(rng.random(shape) * 5000, 2),
        "counts": lambda: rng.integers(0, chooser.choice([10, 1000, 100000]), shape),
        "halves": lambda: rng.integers(-20, 20, shape) / 2,
    }[kind]()


def as_printed(values, form):
    return np.vectorize(lambda v: float(form % v))(values) if form else values.astype(float)


def write_with_numpy(values, chooser):
    form = "%d" if values.dtype.kind == "i" else chooser.choice(["%.18e", "%g", "%.3f", "%.17g", "%12.5f"])
    separator = chooser.choice([" ", " ", ",", ",", "\t", ";", ", "])
    header = chooser.choice(["", "", separator.join(f"c{k}" for k in range(values.shape[1])), "run 7 of 9"])
    out = io.StringIO()
    np.savetxt(out, values, form, separator, header=header, footer=chooser.choice(["", "", "end"]))
    return out.getvalue(), as_printed(values, form), []


def write_with_pandas(values, chooser):
    rows, columns = values.shape
    frame = pd.DataFrame(values, columns=chooser.choice([None, [f"c{k}" for k in range(columns)]]))
    header, index = chooser.random() < 0.8 or rows == 1, chooser.random() < 0.6
    labels = [
        pd.RangeIndex(rows),
        pd.date_range("2024-01-01", periods=rows, freq=chooser.choice(["D", "min"])),
        pd.Index([f"Room {i}" for i in range(rows)], name=chooser.choice([None, "room"])),
        *[pd.Index(chooser.sample(range(3 * rows), rows))] * header,  # with no header, nothing marks it
    ]
    frame.index = chooser.choice(labels)
    if values.dtype.kind == "f" and chooser.random() < 0.3:
        frame = frame.mask(np.random.default_rng(rows).random(values.shape) < 0.2)
    form = chooser.choice([None, None, "%.2f", "%g"]) if values.dtype.kind == "f" else None
    separator, decimal = chooser.choice(
        [(",", "."), (",", "."), ("\t", "."), (";", "."), (";", ","), ("|", ".")]
    )
    text = frame.to_csv(
        sep=separator,
        decimal=decimal,
        header=header,
        index=index,
        float_format=form,
        na_rep=chooser.choice(["", "", "NA", "null"]),
        lineterminator=chooser.choice(["\n", "\r\n"]),
    )
    return text, as_printed(frame.to_numpy(), form), ["--column=all"] * (columns > 1)


def write_with_csv(values, chooser):
    out, labelled = io.StringIO(), chooser.random() < 0.5
    quoting = chooser.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
    writer = csv.writer(out, chooser.choice(["excel", "excel-tab", "unix"]), quoting=quoting)
    if chooser.random() < 0.8:
        writer.writerow(["name"] * labelled + [f"value {k} (kg)" for k in range(values.shape[1])])
    labels = ["Smith, J.", "12 Elm St #3", 'a "b"', "R-7", "two\nlines", "x;y"]
    writer.writerows([chooser.choice(labels)] * labelled + row for row in values.tolist())
    return out.getvalue(), values.astype(float), ["--column=all"] * (values.shape[1] > 1)


def random_tables(write, count):
    seed = zlib.crc32(write.__name__.encode())
    chooser, rng = random.Random(seed), np.random.default_rng(seed)
    for _ in range(count):
        text, values, options = write(random_values(chooser, rng), chooser)
        if not np.isnan(values).all():
            yield text, values[~np.isnan(values)], options


def reads_right(arguments, values):
    """True or False, or else the message."""
    done = ulpsum(*arguments, "--json", status=None)
    if done.returncode:
        return done.stderr
    found = json.loads(done.stdout)
    return found["n"] == values.size and math.isclose(
        float(found["decimal"]), math.fsum(values) / values.size, rel_tol=1e-15, abs_tol=1e-300
    )


def options_lead_to_the_values(arguments, values, message):
    """Follows every offer, and the offers that those lead to."""
    outcomes = [([*arguments, *more], reads_right([*arguments, *more], values)) for more in offered(message)]
    return any(o is True or (o and options_lead_to_the_values(a, values, o)) for a, o in outcomes)


@pytest.mark.parametrize("write", [write_with_numpy, write_with_pandas, write_with_csv])
def test_real_writers_are_read_right_or_refused(save, write, request):
    """`pytest -s -k real_writers --tables=N` prints how many were refused, and for which options."""
    tally = collections.Counter()
    for text, values, options in random_tables(write, request.config.getoption("tables")):
        arguments = ["mean", save(text), *options]
        outcome = reads_right(arguments, values)
        assert outcome, text[:300]
        if outcome is not True:
            assert options_lead_to_the_values(arguments, values, outcome), (text[:300], outcome)
        asked = [] if outcome is True else {word for o in offered(outcome) for word in o if word[:2] == "--"}
        tally[" ".join(sorted(asked)) or "read"] += 1
    print(write.__name__, dict(tally))
    assert tally["read"] > 0.7 * tally.total()


@pytest.mark.parametrize("shape", [(40,), (40, 2), (3, 5), (1, 3)])
def test_clear_files_need_no_option(save, shape):
    values = np.random.default_rng(2).normal(size=shape) * 100
    out = io.StringIO()
    np.savetxt(out, values)
    named = pd.DataFrame({"city": "Oslo", "rain": values.ravel()})
    for text in (
        out.getvalue(),
        named.to_csv(),
        named.to_csv(index=False),
        pd.Series(values.ravel()).to_csv(),
    ):
        assert reads_right(["mean", save(text)], values.ravel()) is True
