"""ulpsum.torch gives the same bits on any number of ranks."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import BUILD, ROOT, has_gpu, run

pytest.importorskip("torch")


def run_ranks(ranks, *arguments):
    environment = {"PYTHONPATH": str(BUILD / "python"), "OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": "lo"}
    script = ("timeout", 200, sys.executable, ROOT / "tests/torch_ranks.py")
    with ThreadPoolExecutor(ranks) as pool:
        done = pool.map(lambda rank: run(*script, rank, ranks, *arguments, env=environment), range(ranks))
        return [one.returncode for one in done]


@pytest.mark.parametrize("ranks", [1, 2, 3, 7])
def test_gloo(tmp_path, ranks):
    assert run_ranks(ranks, tmp_path / "store", "gloo", "cpu") == [0] * ranks


@pytest.mark.parametrize(("backend", "ranks"), [("nccl", 1), ("gloo", 2)])
def test_on_a_gpu(tmp_path, backend, ranks):
    if not has_gpu():
        pytest.skip("no GPU")
    assert run_ranks(ranks, tmp_path / "store", backend, "cuda") == [0] * ranks
