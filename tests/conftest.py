import functools
import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("ULPSUM_BUILD", "build")
sys.path.insert(0, str(BUILD / "python"))

# Open MPI refuses root, and more ranks than cores, unless told. MPICH ignores these.
MPI_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}


def pytest_addoption(parser):
    parser.addoption("--tables", type=int, default=200, help="random tables for each writer")
    parser.addoption("--rows", type=int, default=100_000, help="rows of 8 values for the tests of strength")


def run(*command, status=0, env=None, **options):
    """Runs a program to its end and checks its exit status, unless that is None."""
    options.setdefault("text", not isinstance(options.get("input"), bytes))
    done = subprocess.run(
        [str(word) for word in command],
        capture_output=True,
        check=False,
        timeout=900,
        env={**os.environ, **(env or {})},
        close_fds=False,  # make passes its job slots on in open descriptors
        **options,
    )
    assert status is None or done.returncode == status, (done.stdout, done.stderr)
    return done


def needs(path):
    return pytest.mark.skipif(not (BUILD / path).exists(), reason=f"{path} was not built")


def ulpsum(*arguments, **options):
    return run(BUILD / "ulpsum", *arguments, **options)


def ulpsum_json(*arguments, **options):
    return json.loads(ulpsum(*arguments, "--json", **options).stdout)


def words(*arguments, **options):
    """The report as one line, so that a phrase is found wherever it was wrapped."""
    return " ".join(ulpsum(*arguments, **options).stdout.split())


@functools.cache
def has_gpu():
    return ulpsum("sum", "-", "--device=gpu", input="1", status=None).returncode == 0


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    if request.param == "gpu" and not has_gpu():
        pytest.skip("no GPU")
    return request.param


@pytest.fixture
def place(device):
    """PyTorch's name for the device."""
    torch = pytest.importorskip("torch")
    if device == "gpu" and not torch.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    return "cuda" if device == "gpu" else "cpu"


@pytest.fixture
def save(tmp_path):
    """Writes text, bytes or an array (as .npy, or as text if given a format) to a new file."""
    names = itertools.count()

    def write(content, ending=None, fmt=None):
        is_npy = isinstance(content, np.ndarray) and not fmt
        path = tmp_path / f"{next(names)}{ending or ('.npy' if is_npy else '.csv')}"
        if is_npy:
            np.save(path, content)
        elif fmt:
            np.savetxt(path, content, fmt=fmt, delimiter=",")
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
