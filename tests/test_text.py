"""Text and CSV as programs and spreadsheets write them."""

import math
from fractions import Fraction

import numpy as np
import pytest
from conftest import ulpsum, ulpsum_json

SUM_TO_SEVEN = {
    "lines": "1.5\n2.25\n3.25\n",
    "no last newline": "1.5\n2.25\n3.25",
    "windows": "\ufeff1.5\r\n2.25\r\n3.25\r\n",
    "old mac": "x\r1.5\r2.25\r3.25\r",
    "blank lines": "\n1.5\n\n \n2.25\n3.25\n\n",
    "one line": "1.5 2.25\t3.25",
    "commas": "1.5, 2.25, 3.25,\n",
    "matrix": "1,2,0\n3,1,0\n",
    "titled matrix": "sep=,\nMy data\n1,2.5\n3,0.5\n",
    "pandas": ",0\n0,1.5\n1,2.25\n2,3.25\n",
    "wrapped": " 1.5  2.25\n 3.25\n",
    "header": "my value\n1.5\n2.25\n3.25\n",
    "titles": 'Run 5 of a 3" disk\nReport,2024\n\nname,value\na,1.5\nb,2.25\nc,3.25\n',
    "comments": "# 99\n% 99\n1.5 # 99\n2.25\n// 99\n3.25\n",
    "labels": "Room 101\t1.5\nRoom 102\t2.25\nHall\t3.25\n",
    "a label with a digit": "drink,v\n7up,1.5\ncola,2.25\ntea,3.25\n",
    "dates": "day,value\n2024-01-02,1.5\n2024-01-03,2.25\n2024-01-04,3.25\n",
    "quotes": '"name","value"\n"a, ""b""\nc","1.5"\n"d", "2.25"\ne,3.25',
    "semicolons": "Name;Wert;\na;1,5;\nb;2,25;\n;;\nc;3,25;\n",
    "semicolons alone": "1,5;2,25\n3;0,25\n",
    "decimal commas under a header": "Wert\n1,5\n2,25\n3,25\n",
    "decimal commas in quotes": 'a,"1,5"\nb,"2,25"\nc,"3,25"\n',
    "decimal commas and blanks": "1,5 2,25\n3 0,25\n",
    "R's row names": "x\n1\t1.5\n2\t2.25\n3\t3.25\n",
    "R's quoted names": '"x"\n"1" 1.5\n"2" 2.25\n"5" 3.25\n',
    "gaps": '"","x"\n"1",1.5\n"2",NA\n"3",2.25\n"4",n/a\n"5",NULL\n"6",3.25\n',
    "a gap first": "N/A\n4\n3\n",
    "a filtered frame": ",x\n3,1.5\n0,2.25\n8,3.25\n",
    "two index columns": ",,x\n0,7,1.5\n0,8,2.25\n1,7,3.25\n",
    "a hash in a label": "address,rent\n12 Elm St #3,4\n9 Ash Rd,3\n",
    "a comma in a title": "Run 7, results\n\nname,v\na,1.5\nb,5.5\n",
    "savetxt with a header": "# t,x\n0,1.5\n3,2.5\n",
    "grouped in quotes": 'x\n"1,234.50"\n"-1,227.50"\n',
    "grouped by points": "a;1.234,5\nb;-1.227,5\n",
    "grouped by thin spaces": "1\u202f234,5\n-1\u202f227,5\n",
    "late values": "0\n" * 5000 + "7\n",
    "spellings": "+0x1.8p0\n.225D+01\n0.425d1\n\u22121.\n0.1-100\n-1E-101\n",
}


@pytest.mark.parametrize("name", SUM_TO_SEVEN)
def test_ordinary_variants_give_the_same_sum(save, name):
    assert ulpsum("sum", save(SUM_TO_SEVEN[name])).stdout == "7\n"


@pytest.mark.parametrize(
    ("text", "options", "printed"),
    [
        ("", [], "0"),
        ("a,b\n1,10\n2,20\n", ["--column=B"], "30"),
        ("a,b\nm,s\n1,10\n2,20\n", ["--column=a"], "3"),
        ("1 10\n2 20\n", ["--column=2"], "30"),
        ("a,b\n1,10\n2,20\n", ["--column=all"], "33"),
        ("a,b\n" + "1,\n" * 1200 + "1,500\n", ["--column=all"], "1701"),
        ("a,b\n" + "1,\n" * 1200 + "1,500\n", ["--column=a"], "1201"),
        ("1,\n" * 1200 + "1,500\n", ["--column=2"], "500"),
        ("name,x\nTotal,3\n", [], "3"),
        ("99\n99\n1\n2\n", ["--skip=2"], "3"),
        ("1,05\n2,5\n", ["--decimal=,"], "3.55"),
        ("1,05\n2,5\n", ["--separator=,"], "13"),
        ("1,234\n", ["--decimal=,"], "1.234"),
        ("# t,x\n0,1.5\n1,2.5\n", ["--column=x"], "4"),
        ("# t x\n0 1.5\n1 2.5\n", ["--column=t"], "1"),
        ("%CPU,%MEM\n1.5,10\n2.5,20\n", ["--column=%CPU"], "4"),
        ("Run 7, results\nid,v\n1,1.5\n2,2.25\n", ["--column=v"], "3.75"),
        ("id,2019,2020\n1,1.5,2.5\n2,1,1\n", ["--column=2020"], "3.5"),
        (",x,y\n0,1.5,10\n2,4.25,30\n", ["--axis=1"], "11.5\n34.25"),
        ("k,a,All\nx,1,1\ny,2,3\n", ["--column=All"], "4"),
        ("-Infinity\n-1.#INF00\n-\u221e\n", [], "-inf"),
        ("NaN\n-nan(ind)\n1.#QNAN\n", [], "nan"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_options_and_spellings(save, text, options, printed):
    assert ulpsum("sum", save(text), *options).stdout == printed + "\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1\n2\nthree\n4\n", "line 3, column 1: 'three' is not a number"),
        ("1.2.3\n4\n5\n", "line 1, column 1: '1.2.3'"),
        ("name,x\na,1\nb,oops\nc,2\nd,3\n", "line 3, column 2: 'oops'"),
        ("name,x\na,about 1.5\nb,2\nc,3\n", "line 2, column 2: 'about 1.5'"),
        ("x\n1\n#N/A\n", "line 3, column 1: '#N/A'"),
        ("1,2.5\n3,4x\n", "line 2, column 2: '4x'"),
        ("1\n" * 5000 + "1,5\n", "line 5001, column 1: '1,5'"),
        ("time,value\n0,1.5\n1,2.5\n", "1 'time', 2 'value'"),
        ("time,100\n0.1,1.5\n0.2,3.5\n", "1 'time', 2 '100'"),
        ("********\n1.5\n", "line 1, column 1"),
        ("1 234,5\n2 345,5\n", "thousands"),
        ("id,price\n1,$5.00\n2,$6.00\n", "1 'id', 2 'price'"),
        ("0,05\n2,5\n", "decimal comma"),
        ("1\n2,5\n", "decimal comma"),
        ("1,234\n12,345\n", "thousands"),
        ("x\n1,234.50\n999.00\n", "thousands"),
        ("name,x\na,1\nb,2\nTotal,3\n", "line 4: the row is labelled as a total"),
        ("name,x\nTotal,3\na,1\nb,2\n", "line 2: the row is labelled as a total"),
        ("a,b\n" + "1,\n" * 1200 + "1,500\n", "line 1202, column 2: this column has a number"),
        ("name,x\na,1\nb,2\nc,3\nd,e,4\n", "line 5"),
        ('1\n"2\n3\n', "line 2, column 1: a quote is opened"),
        ("k,v\na,4\nb,8\nAll,12\n", "line 4: the row is labelled as a total"),
        ("5.00-\n20\n3\n", "line 1, column 1: '5.00-'"),
        ("(5.00)\n20\n3\n", "line 1, column 1: '(5.00)'"),
        ("%CPU,%MEM\n1.5,10\n2.5,20\n", "1 '%CPU', 2 '%MEM'"),
        ("12 Elm St,1000\n9 Ash Rd,oops\n", "line 2, column 2: 'oops'"),
        ("#a,1\n#b,2\n", "only in comments"),
        ('{"a": 1.5, "b": 2}', "JSON object"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 5\n", "Matrix Market"),
        ("my result\narray([1.5, 2. ])\n", "column"),
        (
            "seed,42\nrate,0.1\n\nname,v\na,1.5\nb,5.5\n",
            "line 4, column 2: 'v' is not a number. If the line is a header",
        ),
        ("1e999\n", "too large for f64"),
        ("only words\n", "no numbers"),
        ("1\n" * 3000 + "2\x003\n", "line 3001, column 1: a NUL byte"),
        ("1\n" + "2" * 70000, "longer than 64 KB"),
        ("1\n2\n".encode("utf-16"), "UTF-16"),
        (b"\x1f\x8b\x08\x00", "gzip"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_bad_or_unclear_text_is_refused_with_its_cause(save, text, cause):
    done = ulpsum("sum", save(text), status=2)
    assert cause in done.stderr
    assert not done.stdout


@pytest.mark.parametrize("ending", [".csv", ".log"])
def test_marred_text_is_not_taken_for_raw_binary(save, ending):
    for text, cause in [("\033[0m\n1.5\n2.5\n10\n", "not a number"), ("1.5\n2.5\n" + "\0" * 504, "NUL byte")]:
        assert cause in ulpsum("sum", save(text, ending), "--type=f32", status=2).stderr


def test_empty_cells_are_counted(save):
    done = ulpsum("sum", save("name,x\na,1\nb,\nc\n,\nd,2\n"))
    assert done.stdout == "3\n"
    assert "2 empty cells were left out" in done.stderr
    assert "1 empty cell was" in ulpsum("sum", save('x\n""\n1\n')).stderr
    assert "1 empty cell was" in ulpsum("sum", save("x\nNA\n1\n")).stderr
    assert "1 comment line among the values" in ulpsum("sum", save("# title\nx\n#1.5\n3\n")).stderr


@pytest.mark.parametrize(("name", "precision"), [("f16", 11), ("bf16", 8), ("f32", 24)])
def test_text_is_rounded_once(name, precision):
    tie = f"{1 + 2.0**-precision:.30f}"
    for text, want in [(tie, 1), (tie + "1", 1 + 2.0 ** (1 - precision))]:
        assert float.fromhex(ulpsum_json("sum", "-", "--type", name, input=text)["hex"]) == want


@pytest.mark.parametrize("separator", ["\n", " ", ","])
def test_values_that_straddle_the_buffer(separator):
    values = np.random.default_rng(1).normal(size=200000).tolist()
    assert float(ulpsum("sum", "-", input=separator.join(map(repr, values))).stdout) == math.fsum(values)


def test_results_print_as_the_shortest_decimal():
    rng = np.random.default_rng(2)
    for value in [
        0.1,
        2e300,
        5e-324,
        2.0**-44,
        1e23,
        0.0001,
        *np.ldexp(rng.random(40), rng.integers(-60, 60, 40)),
    ]:
        printed = ulpsum("sum", "-", input=float(value).hex()).stdout
        assert Fraction(printed.strip()) == Fraction(repr(float(value)))
    assert ulpsum("sum", "-", "--type=f32", input="0.1").stdout == "0.1\n"
