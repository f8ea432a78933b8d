"""Each operation gives the right answer or a clear error: among threads, after fork and short of memory."""

import base64
import multiprocessing
import pickle
import resource
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import ulpsum

pytestmark = pytest.mark.filterwarnings("ignore:.*fork")

# Each takes a matrix and a key for each of its rows.
OPERATIONS = {
    "var": lambda x, keys: ulpsum.var(x),
    "norm of columns": lambda x, keys: ulpsum.norm(x, 0),
    "weighted mean of rows": lambda x, keys: ulpsum.nanmean(x, 1, weights=x[0]),
    "vecdot": lambda x, keys: ulpsum.vecdot(x, x[::-1]),
    "cumsum": lambda x, keys: ulpsum.cumsum(x),
    "cumsum of columns": lambda x, keys: ulpsum.cumsum(x, 0),
    "std by": lambda x, keys: ulpsum.std(x[:, 0], by=keys),
    "sum of rows by": lambda x, keys: ulpsum.sum(x, by=keys),
    "index_add": lambda x, keys: ulpsum.index_add(np.ones(len(x)), keys, x[:, 1]),
    "short windows": lambda x, keys: ulpsum.mean(x, window=5),
    "long windows": lambda x, keys: ulpsum.var(x.ravel(), window=len(x)),
    "moments": lambda x, keys: np.float64(ulpsum.Accumulator(x, squares=True).std()),
    "array of sums": lambda x, keys: ulpsum.Accumulator(x, axis=0).mean(),
}


@pytest.fixture(scope="module")
def given(request):
    rows, rng = request.config.getoption("--rows"), np.random.default_rng(1)
    return rng.normal(3, 1, (rows, 8)), rng.integers(rows // 3, size=rows)


def answers(given):
    return {name: hash(operation(*given).tobytes()) for name, operation in OPERATIONS.items()}


def in_a_child(work):
    context = multiprocessing.get_context("fork")
    results = context.SimpleQueue()
    child = context.Process(target=lambda: results.put(work()))
    child.start()
    child.join(600)
    child.kill()
    assert child.exitcode == 0
    return results.get()


def test_many_threads_at_once(given):
    want = answers(given)
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(answers, [given] * 6)) == [want] * 6


def test_after_fork(given):
    want = answers(given)  # starts the parent's threads
    assert in_a_child(lambda: answers(given)) == want


@pytest.mark.parametrize("spare", [0, 0.2, 4])
def test_under_a_cap_on_memory(given, spare):
    """With `spare` times the input's size to work in."""

    def outcome(operation):
        try:
            return hash(memoryview(np.atleast_1d(operation(*given))).tobytes())
        except MemoryError:
            return None

    def capped():
        used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        cap = used + int(spare * given[0].nbytes) + (1 << 20)
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
        return {name: outcome(operation) for name, operation in OPERATIONS.items()}

    got, want = in_a_child(capped), answers(given)
    assert got["var"] == want["var"]
    assert all(got[name] == want[name] or (got[name] is None and spare < 4) for name in want)


def test_a_pickle_from_the_first_release():
    stored = (
        "eJxrYJn6kQECejiSSjNzSjLziqf0sKenliSWlBRNmTylh600p6C4NHdKD7djcnJpbmlOYkk+WII7rSg/N74sNRnEb5"
        "sSNCV2ioYXY4BPqDejN5M3AxgyQmkyoRfQXRleaUDgm5aGKfmFN9hr2hY1T1KNTW0FulYPALVqPsU="
    )
    total = pickle.loads(zlib.decompress(base64.b64decode(stored)))
    assert (total.count, total.sum(), total.add(-1e100).sum()) == (2, 1e100, 0.1)
