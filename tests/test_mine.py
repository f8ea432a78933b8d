"""The benchmark's audit of a user's own file."""

import csv
import ctypes
import shutil

import pytest
from conftest import BUILD, ROOT, has_gpu, run

KERNELS = ROOT / "tests/kernels"
SMALL = ["--quick", "--sizes=1K..16K", "--methods=exact,sequential,cub"]
on_gpu = pytest.mark.skipif(not has_gpu() or not shutil.which("nvcc"), reason="no GPU")


def build(tmp_path, source, *settings):
    library = tmp_path / "mine.so"
    run("make", "-C", ROOT, f"MINE_LIBRARY={library}", f"MINE={source}", "CUDA_ARCHS=80", *settings, library)
    return library


def audit(tmp_path, source, *settings, status):
    done = run(
        BUILD / "ulpsum-bench", f"--mine={build(tmp_path, source, *settings)}", "--only-audit", status=status
    )
    return " ".join((done.stdout + done.stderr).split())


def with_body(save, body, ending=".c"):
    head = "#include <stdlib.h>\nfloat sum_f32(const float *x, size_t n) {\n"
    loop = "\nfloat sum = 0;\nfor (size_t i = 0; i < n; i++) sum += x[i];\nreturn sum;\n}\n"
    return save(head + body + loop, ending)


def rows_of_mine(path):
    with path.open(newline="") as file:
        return [row for row in csv.DictReader(file) if row["method"] == "mine"]


def test_a_right_sum_is_audited_and_then_shown_everywhere(tmp_path):
    out = tmp_path / "out"
    done = run(
        BUILD / "ulpsum-bench", f"--mine={build(tmp_path, KERNELS / 'right.c')}", *SMALL, f"--out={out}"
    )
    assert "mine passes its audit" in done.stdout
    assert "mine, on 16K f32 values" in done.stdout
    assert all(rows_of_mine(out / f"{name}.csv") for name in ("speed", "accuracy", "choice", "repeats"))
    if shutil.which("gnuplot"):
        assert run(ROOT / "plots/draw", out).stderr == ""
        for kind in ("growth", "error", "choice", "throughput", "condition", "range", "repeats"):
            assert ">mine<" in (out / f"{kind}-f32.svg").read_text(), kind
    assert "precision of 53 bits" in (out / "README.md").read_text()


@pytest.mark.parametrize(
    ("body", "phrase"),
    [
        ("n -= n > 100;", "failing length found is 101"),
        ("if (n == 77) abort();", "fails on 77 f32 values: it crashed"),
        ("if (n == 77) exit(0);", "it called exit(0)"),
        ("for (volatile int k = 1; n == 77 && k;);", "fails on 77 f32 values: it hangs"),
        ("if (n > 9) ((float *)x)[9] = 0;", "writes to its input"),
    ],
)
def test_faults_on_the_cpu(tmp_path, save, body, phrase):
    assert phrase in audit(tmp_path, with_body(save, body), status=1)


def test_a_crash_past_the_audit_spoils_no_results(tmp_path, save):
    out, options = tmp_path / "out", ["--data=constant", "--methods=exact", "--types=f32", "--device=cpu"]
    run(BUILD / "ulpsum-bench", *options, "--sizes=1K", f"--out={out}")
    earlier = {path: path.read_bytes() for path in out.iterdir()}
    library = build(tmp_path, with_body(save, "if (n > 6000000) abort();"))
    done = run(BUILD / "ulpsum-bench", f"--mine={library}", *options, "--sizes=8M", f"--out={out}", status=1)
    assert "fails on 8388608 f32 values: it crashed" in done.stderr
    assert earlier == {path: path.read_bytes() for path in out.iterdir()}


def test_any_name_of_file_and_either_linkage(tmp_path, save):
    assert "passes" in audit(tmp_path, with_body(save, "", " it's `a` $(file).cpp"), status=0)
    assert "must define `float sum_f32(" in audit(tmp_path, save("int other;", ".c"), status=2)


@pytest.mark.skipif(not shutil.which("nvcc"), reason="no nvcc")
def test_a_cuda_file_is_built_with_its_error_check(tmp_path):
    library = ctypes.CDLL(build(tmp_path, ROOT / "examples/my_sum.cu"))
    assert hasattr(library, "ulpsum_take_cuda_error")


@on_gpu
@pytest.mark.parametrize(
    ("fault", "phrase"),
    [
        ("LOST_TAIL", "lost: x[256]"),
        ("NO_BARRIER", "so this is a bug"),
        ("NO_BOUNDS_CHECK", "past the end, and adds 255 values"),
        ("NARROW_INDEX", "failing length found is 65537"),
        ("FLOAT_INDEX", "so this is a bug"),
        ("NO_ATOMIC", "so this is a bug"),
        ("NO_CLEARING", "adds to what *result held"),
        ("NO_GRID_STRIDE", "lost: x[131072]"),
        ("SHORT_SHUFFLE", "lost: x[16]"),
        ("IN_PLACE", "writes to its input"),
        ("WILD_WRITE", "fails on 77 f32 values: its kernel failed"),
        ("ENDLESS", "fails on 77 f32 values: it hangs"),
    ],
)
def test_faults_on_the_gpu(tmp_path, fault, phrase):
    assert phrase in audit(tmp_path, KERNELS / "planted.cu", f"MINE_FLAGS=-DFAULT={fault}", status=1)


@on_gpu
@pytest.mark.parametrize(("kind", "in_graph"), [("NONE", True), ("USES_CUB", True), ("ALLOCATES", False)])
def test_right_kernels_are_timed(tmp_path, kind, in_graph):
    library = build(tmp_path, KERNELS / "planted.cu", f"MINE_FLAGS=-DFAULT={kind}")
    run(BUILD / "ulpsum-bench", f"--mine={library}", *SMALL, "--device=gpu", f"--out={tmp_path}/out")
    timings = {row["timing"] for row in rows_of_mine(tmp_path / "out/speed.csv")}
    assert timings == {"batch", "cold", "transfer"} | ({"graph"} if in_graph else set())


@on_gpu
def test_the_example(tmp_path):
    assert "lost: x[2]" in audit(tmp_path, ROOT / "examples/my_sum.cu", status=1)
    assert "passes" in audit(tmp_path, ROOT / "examples/my_sum.cu", "MINE_FLAGS=-DTHREADS=256", status=0)
