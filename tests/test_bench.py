import csv
import os
import resource
import shutil
import signal
import subprocess
import time
from xml.etree import ElementTree

import pytest
from conftest import BUILD, ROOT, run

BENCH = BUILD / "ulpsum-bench"
SMALL = ["--device=cpu", "--types=f32", "--data=uniform", "--sizes=1K", "--methods=exact,tree"]


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_a_run_writes_tables_and_every_kind_of_plot(tmp_path):
    out = tmp_path / "it's a `folder`"
    done = run(
        BENCH,
        "--quick",
        "--device=cpu",
        "--types=f32",
        "--sizes=1K..4K",
        "--methods=exact,Kahan",
        f"--out={out}",
    )
    assert "| cpu    | f32" in done.stdout
    assert {row["method"] for row in rows(out / "speed.csv")} == {"exact", "kahan", "read"}
    errors = rows(out / "accuracy.csv")
    assert {row["n"] for row in errors} == {"1024", "4096"}
    assert all(float(row["ulps"]) <= float(row["bound_ulps"]) for row in errors)
    assert all(float(row["ulps"]) <= 0.5 for row in errors if row["method"] == "exact")

    assert run(ROOT / "plots/draw", out).stderr == ""
    for kind in (
        "growth",
        "bounds",
        "choice",
        "error",
        "throughput",
        "condition",
        "range",
        "operations",
        "groupings",
        "repeats",
    ):
        assert f"({kind}-f32.svg)" in (out / "README.md").read_text()
        assert "exact" in "".join(ElementTree.parse(out / f"{kind}-f32.svg").getroot().itertext())


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--methods=kahn", "'kahn' is not a method"),
        ("--types=f8", "'f8' is not a type"),
        ("--accumulators=f16", "not an accumulator"),
        ("--data=ill:0", "'ill:0' is not"),
        ("--sizes=12Q", "'12Q' is not a size"),
        ("--sizes=1M..1K", "smaller to the larger"),
        ("--threads=0", "number of threads"),
        ("--device=tpu", "'tpu' is not a device"),
        ("--fast", "--help"),
    ],
)
def test_a_bad_option_names_its_cause(tmp_path, option, cause):
    assert cause in run(BENCH, f"--out={tmp_path}/out", option, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    assert "not from an earlier run" in run(BENCH, f"--out={tmp_path}", *SMALL, status=2).stderr
    assert (tmp_path / "README.md").read_text() == "mine"


def test_too_little_memory_shortens_the_sweep(tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))

    done = run(
        BENCH,
        *SMALL,
        "--sizes=1G",
        "--threads=1",
        f"--out={tmp_path}/out",
        preexec_fn=cap,
        env={"OMP_NUM_THREADS": "1"},
    )
    assert "its sweep stops at 1K" in done.stderr
    assert {row["n"] for row in rows(tmp_path / "out/speed.csv")} == {"1024"}


def test_an_interrupted_run_keeps_its_rows_and_the_earlier_run(tmp_path):
    out, partial = tmp_path / "out", tmp_path / "out.partial-1/speed.csv"
    run(BENCH, *SMALL, f"--out={out}")
    earlier = {path: path.read_bytes() for path in out.iterdir()}
    with subprocess.Popen(
        [BENCH, "--device=cpu", "--sizes=1K..1M", f"--out={out}"], stdout=subprocess.DEVNULL
    ) as bench:
        while bench.poll() is None and not (partial.exists() and rows(partial)):
            time.sleep(0.05)
        bench.send_signal(signal.SIGINT)
    assert bench.returncode == 130
    assert all(float(row["seconds"]) > 0 for row in rows(partial))
    assert earlier == {path: path.read_bytes() for path in out.iterdir()}


def test_the_users_own_file(tmp_path, save):
    path = save("a,b\n" + "1,0.1\n" * 5000, ending=", '$x'.csv")
    run(BENCH, "--device=cpu", f"--data={path}", "--column=b", "--methods=exact", f"--out={tmp_path}/out")
    errors = rows(tmp_path / "out/accuracy.csv")
    assert [(row["data"], row["n"]) for row in errors] == [
        ("file", "1024"),
        ("file", "4096"),
        ("file", "5000"),
    ]
    assert float.fromhex(errors[-1]["hex"]) == 500
    assert run(ROOT / "plots/draw", tmp_path / "out").stderr == ""
    assert (tmp_path / "out/error-f64.svg").exists()


def test_the_published_results_plot_with_their_growth(tmp_path):
    out = shutil.copytree(ROOT / "results/h100", tmp_path / "h100")
    for _ in range(2):
        assert run(ROOT / "plots/draw", out).stderr == ""
        assert (out / "README.md").read_text() == (ROOT / "results/h100/README.md").read_text()
    loop = next(line for line in (out / "README.md").read_text().splitlines() if "`sequential`" in line)
    on_uniform, _, on_constant = map(float, loop.split("|")[2:5])
    assert (round(on_uniform, 1), round(on_constant, 1)) == (0.5, 1)


def test_a_busy_machine_gets_no_advice(tmp_path):
    def one_processor():
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    done = run(BENCH, *SMALL, "--threads=2", f"--out={tmp_path}/out", preexec_fn=one_processor)
    assert done.stdout.count("| too busy to tell") == 3
