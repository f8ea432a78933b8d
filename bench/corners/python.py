"""Times the Python package beside its peers, and prints CSV. A peer that is not installed is left out.

The peers and ulpsum use as many threads as OMP_NUM_THREADS and OPENBLAS_NUM_THREADS say.
"""

import argparse
import os
import warnings
from collections.abc import Iterator
from itertools import chain

import in_libraries
import on_cpu
import on_gpu
from racing import Case, optional, report
from untuned import untuned_cases


def cpu_cases() -> Iterator[Case]:
    yield from chain(on_cpu.cpu_cases(), on_cpu.statistics_cases(), on_cpu.group_cases(), untuned_cases())
    for name, cases in [
        ("torch", on_cpu.torch_cpu_cases),
        ("torch", in_libraries.gradient_cases),
        ("dask.array", in_libraries.dask_cases),
        ("xarray", in_libraries.xarray_cases),
    ]:
        if library := optional(name):
            yield from cases(library)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", choices=["cpu", "untuned", "gpu"])
    parser.add_argument("--only", default="", help="only the cases that have this in their name")
    given = parser.parse_args()
    warnings.simplefilter("ignore")  # the peers overflow
    if given.cases != "gpu":
        threads, isa = os.environ.get("OMP_NUM_THREADS", "all"), os.environ.get("ULPSUM_ISA")
        words = ["Python CPU", *([isa] if isa else []), *([f"{threads} threads"] if threads != "1" else [])]
        cases = cpu_cases() if given.cases == "cpu" else untuned_cases()
        report(" ".join(words), cases, lambda: None, given.only)
    elif (torch := optional("torch")) and torch.cuda.is_available():
        kinds = (on_gpu.gpu_cases, on_gpu.gpu_statistics_cases, on_gpu.gpu_group_cases)
        report("Python GPU", chain(*(cases(torch) for cases in kinds)), torch.cuda.synchronize, given.only)


if __name__ == "__main__":
    main()
