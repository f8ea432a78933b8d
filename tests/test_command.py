"""sum, advise, and what all the commands share."""

import resource
import subprocess

import numpy as np
import pytest
from conftest import BUILD, ROOT, has_gpu, needs, run, ulpsum, ulpsum_json, words
from ulpsum import METHODS


def test_the_released_methods_keep_their_names_and_order():
    released = ["exact", "sequential", "pairwise", "kahan", "sum2", "tree", "shuffle", "atomic"]
    assert list(METHODS[: len(released)]) == released


@pytest.mark.parametrize("method", METHODS)
def test_infinity_survives_every_method(device, method):
    assert ulpsum("sum", "-", "--method", method, "--device", device, input="inf\n10\n").stdout == "inf\n"


def test_sums_from_bug_reports(device, save):
    for path, printed in [
        (save("9007199254740992 1 1 0"), "9007199254740994"),
        (save("1e300 1e300"), "2e+300"),
        (save(np.full(1392640, 0.1, "f4")), "139264"),
    ]:
        assert ulpsum("sum", path, "--device", device).stdout == printed + "\n"


def test_several_files_are_one_sum(device, save):
    files = save("1e100\n1\n"), save(np.array([-1e100, 2]))
    assert ulpsum_json("sum", *files, "--device", device)["n"] == 4
    assert ulpsum("sum", *files, "--device", device).stdout == "3\n"
    assert ulpsum("sum", *files, "--device", device, "--method=sequential").stdout == "2\n"


def test_an_exact_sum_streams():
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (100 << 20, 100 << 20))

    with subprocess.Popen(["head", "-c", "1G", "/dev/zero"], stdout=subprocess.PIPE) as zeros:
        found = ulpsum_json(
            "sum", "-", "--type=f32", stdin=zeros.stdout, preexec_fn=cap, env={"OMP_NUM_THREADS": "2"}
        )
    assert found["n"] == 1 << 28


def test_threads_that_cannot_start_are_trouble_and_not_a_verdict(save):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    path, huge_stacks = save(np.ones(1 << 20)), {"OMP_NUM_THREADS": "4", "OMP_STACKSIZE": "2G"}
    assert "OMP_NUM_THREADS=1" in ulpsum("explain", path, preexec_fn=cap, env=huge_stacks, status=2).stderr


def test_advise_names_a_method_that_meets_the_limit(save):
    path = save(np.array([1e20, 1, -1e20, 1e-20] * 1000 + [-1000], "f4"))
    advice = ulpsum_json("advise", path, "--max-ulps=1")
    assert advice["best"]["method"] == "exact"
    assert [trial["method"] for trial in advice["methods"]] == list(METHODS) * (1 + has_gpu())
    assert all(trial["reproducible"] == (trial["method"] != "atomic") for trial in advice["methods"])
    assert all((trial["copy_seconds"] > 0) == (trial["device"] == "gpu") for trial in advice["methods"])
    assert words("advise", path).startswith("Use exact on the")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "usage"),
        (["add"], "'add' is not a command"),
        (["sum"], "usage: ulpsum sum"),
        (["sum", "missing.txt"], "missing.txt: No such file"),
        (["sum", "/"], "Is a directory"),
        (["sum", "-", "--method=kahn"], "'kahn' is not a method"),
        (["sum", "-", "--method"], "--method needs a value"),
        (["sum", "-", "--max-ulps=1"], "sum has no option --max-ulps"),
        (["sum", "-", "--skip=5"], "goes past its 1 lines"),
        (["sum", "-", "--accumulator=f32"], "as wide as the input"),
        (["diff", "-", "-"], "only once"),
        (["explain", "-", "1,5"], "'1,5' is not a number"),
        (["gen", "uniform", "5"], "-o FILE"),
        (["gen", "uniform", "5", "-o", "/dev/full"], "No space left"),
    ],
)
def test_trouble_has_status_2_and_names_its_cause(arguments, cause):
    assert cause in ulpsum(*arguments, input="1\n", status=2).stderr


def test_a_full_disk_is_not_success():
    assert (
        "cannot write"
        in run("sh", "-c", 'echo 1 | "$0" sum - > /dev/full', BUILD / "ulpsum", status=2).stderr
    )


def test_the_man_page_has_every_command_and_option():
    page = (ROOT / "docs/ulpsum.1").read_text().replace("\\-", "-")
    commands = [line.split()[0] for line in ulpsum("--help").stdout.splitlines() if line.startswith("  ")]
    assert "explain" in commands
    for command in commands:
        assert f"ulpsum {command}" in page
        for line in ulpsum(command, "--help").stdout.splitlines():
            assert not line.startswith("  --") or line.split()[0] in page


@needs("examples/1_order")
@pytest.mark.parametrize(
    ("example", "finding"),
    [
        ("1_order", "a left-to-right loop"),
        ("2_printing", "printing: B was printed with 6 digits"),
        ("3_contraction", "stopped growing"),
        ("4_division", "The cure"),
        ("5_index", "unexplained:"),
    ],
)
def test_each_example_names_its_cause_and_cures_it(tmp_path, example, finding):
    if not has_gpu():
        pytest.skip("no GPU")
    printed = run(BUILD / "examples" / example, cwd=tmp_path, env={"PATH": f"{BUILD}:/usr/bin:/bin"}).stdout
    assert finding in printed
    assert "identical:" in printed.split("The cure")[-1]


def test_means_and_dots_from_bug_reports(device, save):
    on = ("--device", device)
    assert ulpsum("mean", save(np.ones((40000000, 2), "f4")), "--axis=0", *on).stdout == "1\n1\n"
    ones = save(np.ones(10**8, "f4"))
    assert ulpsum("dot", ones, ones, *on).stdout == "100000000\n"
    ones.unlink()
    assert ulpsum_json("mean", save(np.full(1 << 20, 1e-5, "f2")), *on)["hex"] == "0x1.5p-17"
    assert ulpsum("mean", "-", *on, input="").stdout == "nan\n"


def test_axes(device, save):
    on = ("--device", device)
    text = save("name,a,b\nx,1,10\ny,2,20\n")
    assert ulpsum("sum", text, "--axis=0", *on).stdout == "3\n30\n"
    assert ulpsum_json("mean", text, "--axis", "-1", *on)["decimal"] == ["5.5", "11"]
    cube = save(np.asfortranarray(np.arange(12.0).reshape(2, 3, 2)))
    assert ulpsum("sum", cube, "--axis=1", *on).stdout == "6 9\n24 27\n"
    assert ulpsum("sum", cube, "--axis=0,2", *on).stdout == "14\n22\n30\n"
    assert "the shape is (2, 3, 2)" in ulpsum("sum", cube, "--axis=3", status=2).stderr
    assert "line 2, column 2" in ulpsum("sum", save("1.5,2\n3,\n"), "--axis=0", status=2).stderr


def test_dot_mixes_types_but_not_shapes(save):
    assert ulpsum("dot", save(np.array([0.5, 3], "f2")), save("0.2\n1\n")).stdout == "3.1\n"
    assert "(1, 2), and" in ulpsum("dot", save("1 2"), save("1 2 3"), status=2).stderr
