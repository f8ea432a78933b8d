"""Workspaces, streams, graphs and contexts, from Python on a GPU."""

import ctypes
import gc
import sys
import threading
import time

import pytest
import ulpsum
from conftest import BUILD, has_gpu, run

N = 1 << 18
MEBIBYTE = 1 << 20
WAIT_FOR_FLAG = """
extern "C" __global__ void wait_for(volatile int *flag) {
  for (long long start = clock64(); !*flag && clock64() - start < 40000000000;) {}
}
"""


@pytest.fixture
def cp():
    if not has_gpu():
        pytest.skip("no GPU")
    cupy = pytest.importorskip("cupy")
    ulpsum.sum(cupy.ones(N, "f4"))  # CUDA may wait while it loads a kernel
    yield cupy
    cupy.cuda.Device().synchronize()


class Gate:
    """Keeps a stream busy until the `with` block ends, or for about 20 seconds."""

    def __init__(self, cp, stream):
        self.cp, self.stream = cp, stream
        self.memory = cp.cuda.alloc_pinned_memory(4)
        self.flag = ctypes.c_int.from_address(self.memory.ptr)

    def __enter__(self):
        self.flag.value = 0
        with self.stream:
            self.cp.RawKernel(WAIT_FOR_FLAG, "wait_for")((1,), (1,), (self.cp.uint64(self.memory.ptr),))
            return self.stream.record()

    def __exit__(self, *exception):
        self.flag.value = 1
        self.cp.cuda.Device().synchronize()


def in_a_thread(function):
    results = []
    thread = threading.Thread(target=lambda: results.append(function()))
    thread.start()
    thread.join()
    return results[0]


def free_bytes(cp):
    gc.collect()
    for _ in range(10):  # CUDA reports a graph's end on a thread of its own
        time.sleep(0.02)
        cp.cuda.Device().synchronize()
    cp.get_default_memory_pool().free_all_blocks()
    return cp.cuda.Device().mem_info[0]


def test_the_device_can_be_awaited_after_a_thread_has_ended(cp):
    script = """
import threading, cupy, ulpsum
x = cupy.ones(1 << 18, "f4")
def add_up():
    cupy.cuda.Device(0).use()
    with cupy.cuda.Stream.ptds:
        print(float(ulpsum.sum(x)), ulpsum.Accumulator(x).sum())
        ulpsum.sum(x)
ulpsum.sum(x)
for _ in range(5):
    thread = threading.Thread(target=add_up)
    thread.start()
    thread.join()
    cupy.cuda.Device().synchronize()
"""
    done = run("timeout", 30, sys.executable, "-c", script, env={"PYTHONPATH": str(BUILD / "python")})
    assert done.stdout.split() == ["262144.0"] * 10


@pytest.mark.parametrize("owner", ["stream", "thread"])
def test_work_that_outlives_its_stream_or_thread(cp, owner):
    arrays = [cp.full(N, k, "f4") for k in range(1, 7)]

    def queue(x, stream, opened):
        with stream:
            stream.wait_event(opened)
            return [ulpsum.sum(x) for _ in range(50)]

    with Gate(cp, cp.cuda.Stream(non_blocking=True)) as opened:
        if owner == "stream":
            sums = [queue(x, cp.cuda.Stream(non_blocking=True), opened) for x in arrays]
        else:
            sums = [in_a_thread(lambda x=x: queue(x, cp.cuda.Stream.ptds, opened)) for x in arrays]
    assert [{float(total) for total in totals} for totals in sums] == [{k * N} for k in range(1, 7)]


def test_first_calls_wait_for_no_other_stream(cp):
    x = cp.ones(N, "f4")
    streams = [cp.cuda.Stream(non_blocking=True) for _ in range(3)]
    with Gate(cp, cp.cuda.Stream.null) as opened:
        sums = []
        for stream in streams:
            with stream:
                stream.wait_event(opened)  # so that each needs a new workspace
                sums.append(ulpsum.sum(x))
        assert not opened.done
    assert [float(total) for total in sums] == [N] * 3


def test_passing_streams_share_a_few_workspaces(cp):
    x = cp.ones(N, "f4")
    before = free_bytes(cp)
    for _ in range(500):
        with cp.cuda.Stream(non_blocking=True):
            assert float(ulpsum.sum(x)) == N
    assert before - free_bytes(cp) < 64 * MEBIBYTE


def capture(stream, work):
    with stream:
        stream.begin_capture()
        results = work()
        return stream.end_capture(), results


def test_capture_on_the_per_thread_default_stream(cp):
    x = cp.zeros(N, "f4")

    def capture_and_replay():
        cp.cuda.Device().use()
        stream = cp.cuda.Stream.ptds
        with stream:
            cp.empty((), "f4")  # so that CuPy need not allocate while capturing
        graph, total = capture(stream, lambda: ulpsum.sum(x))
        with stream:
            x.fill(2)
            graph.launch(stream)
            return float(total)

    assert in_a_thread(capture_and_replay) == 2 * N


@pytest.mark.parametrize("kept_together", [1, 200])
def test_destroyed_graphs_give_their_memory_back(cp, kept_together):
    x, stream = cp.ones(N, "f4"), cp.cuda.Stream(non_blocking=True)
    with stream:
        ulpsum.sum(x)
    before = free_bytes(cp)
    for _ in range(200 // kept_together):
        graphs = [capture(stream, lambda: ulpsum.sum(x)) for _ in range(kept_together)]
        for graph, _ in graphs:
            graph.launch(stream)
        stream.synchronize()
        assert {float(total) for _, total in graphs} == {N}
        del graph, graphs
    assert before - free_bytes(cp) < 64 * MEBIBYTE


def test_branches_and_graphs_that_run_at_once(cp):
    arrays = [cp.full(N, k, "f4") for k in range(1, 5)]
    main = cp.cuda.Stream(non_blocking=True)

    def in_branches():
        forked, sums, ends = main.record(), [], []
        for x in arrays:
            with cp.cuda.Stream(non_blocking=True) as branch:
                branch.wait_event(forked)
                sums.append([ulpsum.sum(x) for _ in range(20)])
                ends.append(branch.record())
        for end in ends:
            main.wait_event(end)
        return sums

    graphs = [capture(main, in_branches) for _ in range(3)]
    streams = [cp.cuda.Stream(non_blocking=True) for _ in graphs]
    for _ in range(5):
        for (graph, _), stream in zip(graphs, streams, strict=True):
            graph.launch(stream)
    cp.cuda.Device().synchronize()
    for _, sums in graphs:
        assert [{float(total) for total in totals} for totals in sums] == [{k * N} for k in range(1, 5)]


def test_a_thread_that_had_no_context_is_left_with_none(cp):
    """With several GPUs, the context that it would get is a new one on GPU 0."""
    x = cp.ones(N, "f4")

    def add_and_look():
        total, context = ulpsum.Accumulator(x), ctypes.c_void_p(1)
        ctypes.CDLL("libcuda.so.1").cuCtxGetCurrent(ctypes.byref(context))
        return total.sum(), context.value

    assert in_a_thread(add_and_look) == (N, None)
