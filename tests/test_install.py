"""Programs outside the checkout, built against the installed libraries."""

import math
import re
import shutil
from pathlib import Path

import pytest
from conftest import MPI_ENVIRONMENT, ROOT, needs, run

HARMONIC = math.fsum(1 / i for i in range(1, 1000001))


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Staged with DESTDIR and then moved into place, as a package would be."""
    folder = tmp_path_factory.mktemp("install")
    target, stage = folder / "usr", folder / "stage"
    run("make", "-C", ROOT, "install", f"PREFIX={target}", f"DESTDIR={stage}")
    assert not target.exists()
    shutil.move(stage / target.relative_to("/"), target)
    return target


def build(prefix, folder, compiler, example, package, *flags, static=False):
    shutil.copy(ROOT / "examples" / example, folder)
    found = run(
        "pkg-config",
        "--cflags",
        "--libs",
        *(["--static"] if static else []),
        package,
        env={"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"},
    )
    run(compiler, Path(example).name, *found.stdout.split(), *flags, cwd=folder)
    return folder / "a.out"


@pytest.mark.parametrize("flags", [[], ["-static"]])
def test_a_c_program(prefix, tmp_path, flags):
    program = build(prefix, tmp_path, "cc", "cpu_sum.c", "ulpsum", *flags, static=bool(flags))
    assert run(program, env={"LD_LIBRARY_PATH": f"{prefix}/lib"}).stdout == "1\n"


@needs("libulpsum_mpi.so")
def test_an_mpi_program(prefix, tmp_path):
    program = build(prefix, tmp_path, "mpicc", "mpi_sum.c", "ulpsum_mpi")
    done = run("mpirun", "-n", 3, program, env={"LD_LIBRARY_PATH": f"{prefix}/lib", **MPI_ENVIRONMENT})
    assert float(done.stdout) == HARMONIC


@needs("libulpsum_cuda.so")
@pytest.mark.parametrize("static", [False, True])
def test_a_cuda_program(prefix, tmp_path, static):
    nvcc = shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc"
    program = build(prefix, tmp_path, nvcc, "gpu_sum.cu", "ulpsum_cuda", static=static)
    done = run(program, env={"LD_LIBRARY_PATH": f"{prefix}/lib"}, status=None)
    if "no usable NVIDIA GPU" in done.stderr:
        pytest.skip("it builds and starts, but there is no GPU")
    assert done.stdout == "1\n"


@pytest.mark.parametrize("compiler", ["cc", "c++"])
def test_an_openmp_loop(prefix, tmp_path, compiler):
    flags = ["-fopenmp", "-Ofast", "-fno-reciprocal-math", "-Wall", "-Wpedantic", "-Werror"]
    program = build(prefix, tmp_path, compiler, "openmp_sum.c", "ulpsum", *flags)
    for threads in ("1", "2", "7"):
        done = run(program, env={"LD_LIBRARY_PATH": f"{prefix}/lib", "OMP_NUM_THREADS": threads})
        assert float(done.stdout) == HARMONIC


def test_a_cmake_project(prefix, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "source")
    run("cmake", "-S", "source", "-B", ".", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    run("cmake", "--build", tmp_path)
    assert float(run(tmp_path / "openmp_sum").stdout) == HARMONIC
    for library, program in [("mpi", "mpi_sum"), ("cuda", "gpu_sum"), ("fortran", "ocean_heat")]:
        if (prefix / f"lib/libulpsum_{library}.so").exists() and (library != "cuda" or shutil.which("nvcc")):
            done = run(tmp_path / program, env=MPI_ENVIRONMENT, status=None)
            assert done.returncode == 0 or "no usable NVIDIA GPU" in done.stderr


@pytest.mark.parametrize(
    ("wanted", "cause"), [("0.1", None), ("99", "requested version"), ("COMPONENTS hip", "no ulpsum::hip")]
)
def test_what_cmake_asks_for(prefix, tmp_path, wanted, cause):
    lines = [
        "cmake_minimum_required(VERSION 3.18)",
        "project(any NONE)",
        f"find_package(ulpsum {wanted} REQUIRED)",
    ]
    (tmp_path / "CMakeLists.txt").write_text("\n".join(lines))
    done = run("cmake", ".", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path, status=1 if cause else 0)
    assert (cause or "") in " ".join(done.stderr.split())


@needs("libulpsum_fortran.so")
def test_a_fortran_program(prefix, tmp_path):
    program = build(prefix, tmp_path, "gfortran", "ocean_heat.f90", "ulpsum_fortran")
    assert run(program, env={"LD_LIBRARY_PATH": f"{prefix}/lib"}).stdout == "2.0\n"


@needs("libulpsum_fortran.so")
@needs("libulpsum_mpi.so")
def test_fortran_over_ranks(prefix, tmp_path):
    def launch(ranks, *arguments, status=0):
        environment = {"LD_LIBRARY_PATH": f"{prefix}/lib", **MPI_ENVIRONMENT}
        return run("mpirun", "-n", ranks, *arguments, env=environment, status=status)

    program = build(prefix, tmp_path, "mpifort", "global_sums.f90", "ulpsum_fortran")
    assert [float(word) for word in launch(3, program).stdout.split()] == [HARMONIC, 500000500000]
    program = build(prefix, tmp_path, "mpifort", "../tests/fortran_sums.f90", "ulpsum_fortran", "-O2")
    for ranks in (1, 2, 8):
        assert launch(ranks, program).stdout == "right\n"
    for mistake, cause in [("mask", "shape"), ("weights", "real32"), ("rank", "ulpsum: ")]:
        assert cause in launch(2, program, mistake, status=1).stderr


def test_libraries_are_versioned_and_export_just_their_headers(prefix):
    headers = sorted((prefix / "include").glob("*.h"))
    assert headers
    for header in headers:
        library = prefix / "lib" / f"lib{header.stem}.so"
        declared = set(re.findall(r"^ULPSUM_API [^(]*?(\w+)\(", header.read_text(), re.MULTILINE))
        assert set(run("nm", "-D", "--defined-only", "-j", library).stdout.split()) == declared
        assert f"[{library.name}.0]" in run("readelf", "-d", library).stdout


def test_an_old_toolkit_is_named(tmp_path):
    nvcc = tmp_path / "nvcc"
    nvcc.write_text("#!/bin/sh\necho 'Cuda compilation tools, release 11.8, V11.8.89'\n")
    nvcc.chmod(0o755)
    message = run("make", "-C", ROOT, "help", f"NVCC={nvcc}", status=2).stderr
    assert "needs CUDA 12.0 or later" in message
    assert "is 11.8.89" in message


def test_an_old_gnuplot_is_named(tmp_path):
    gnuplot = tmp_path / "gnuplot"
    gnuplot.write_text("#!/bin/sh\necho 'gnuplot 5.2 patchlevel 8'\n")
    gnuplot.chmod(0o755)
    (tmp_path / "accuracy.csv").touch()
    done = run(ROOT / "plots/draw", tmp_path, env={"PATH": f"{tmp_path}:/usr/bin:/bin"}, status=3)
    assert "5.4 or later, and 5.2 was found" in done.stderr
