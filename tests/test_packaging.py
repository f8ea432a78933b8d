"""`make wheel`, and the examples against that wheel, away from the checkout."""

import math
import os
import shutil
import sys
import zipfile

import pytest
from conftest import BUILD, ROOT, run

HARMONIC = repr(math.fsum(1 / i for i in range(1, 1000001)))
TORCHRUN = ["-m", "torch.distributed.run", "--nproc-per-node=3", "--master-addr=127.0.0.1"]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Without CUDA, for the sake of time."""
    folder = tmp_path_factory.mktemp("wheel")
    run("make", "-C", ROOT, "wheel", "NVCC=", f"WHEELS={folder}")
    (built,) = folder.glob("ulpsum-*-cp311-abi3-manylinux*.whl")
    return built


@pytest.fixture(scope="module")
def python(wheel):
    """Runs Python among copies of the examples, with the wheel installed."""
    folder = wheel.parent
    run(sys.executable, "-m", "pip", "install", "--target=site", wheel, cwd=folder)
    shutil.copytree(ROOT / "examples", folder / "examples")

    def launch(*arguments, program=sys.executable):
        environment = {"PYTHONPATH": str(folder / "site"), "GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "2"}
        return run(program, *arguments, cwd=folder / "examples", env=environment).stdout

    return launch


def test_what_the_wheel_holds(wheel):
    assert {"ulpsum/py.typed", "ulpsum/_core.pyi"} <= set(zipfile.ZipFile(wheel).namelist())
    assert "manylinux" in run(BUILD / "venv/bin/auditwheel", "show", wheel).stdout


@pytest.mark.parametrize("program", [sys.executable, os.environ.get("ULPSUM_NEWER_PYTHON")])
def test_it_needs_no_other_package(python, program):
    if not program:
        pytest.skip("ULPSUM_NEWER_PYTHON names no other Python")
    script = "import ulpsum; print(ulpsum.sum([1e100, 1, -1e100] * 10**5), ulpsum.has_cuda)"
    assert python("-S", "-c", script, program=program) == "100000.0 False\n"


@pytest.mark.parametrize("order", ["torch, ulpsum", "ulpsum, torch"])
def test_its_openmp_runs_beside_pytorchs(python, order):
    pytest.importorskip("torch")
    script = f"""
import os, {order}
x = torch.ones(1 << 22)
print({{float(f(x)) for f in (torch.sum, ulpsum.sum) * 20}}, flush=True)
if os.fork() == 0:
    print(float(ulpsum.sum(x)))
else:
    os.wait()
"""
    assert python("-c", script) == "{4194304.0}\n4194304.0\n"


def test_the_dask_example(python):
    assert python("dask_sum.py").split() == [HARMONIC] * 2


def test_the_xarray_example(python):
    pytest.importorskip("xarray")
    whole, chunked = python("xarray_mean.py").splitlines()
    assert whole == chunked
    assert whole.startswith("('day',) [28")


def test_the_torch_distributed_example(python):
    pytest.importorskip("torch")
    assert python(*TORCHRUN, "torch_distributed_sum.py").split()[-1] == HARMONIC


def test_training_repeats_only_with_exact_sums(python):
    pytest.importorskip("torch")
    lines = python(*TORCHRUN, "torch_training.py").splitlines()
    stock, exact = ([line for line in lines if line.startswith(name)] for name in ("stock", "exact"))
    assert (len(set(stock)), len(exact), len(set(exact))) == (3, 3, 1)
