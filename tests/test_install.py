"""Programs outside the checkout, built against the installed libraries."""

import math
import re
import shutil

import pytest
from conftest import MPI_ENVIRONMENT, ROOT, needs, run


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
    run(compiler, example, *found.stdout.split(), *flags, cwd=folder)
    return folder / "a.out"


@pytest.mark.parametrize("flags", [[], ["-static"]])
def test_a_c_program(prefix, tmp_path, flags):
    program = build(prefix, tmp_path, "cc", "cpu_sum.c", "ulpsum", *flags, static=bool(flags))
    assert run(program, env={"LD_LIBRARY_PATH": f"{prefix}/lib"}).stdout == "1\n"


@needs("libulpsum_mpi.so")
def test_an_mpi_program(prefix, tmp_path):
    program = build(prefix, tmp_path, "mpicc", "mpi_sum.c", "ulpsum_mpi")
    done = run("mpirun", "-n", 3, program, env={"LD_LIBRARY_PATH": f"{prefix}/lib", **MPI_ENVIRONMENT})
    assert float(done.stdout) == math.fsum(1 / i for i in range(1, 1000001))


@needs("libulpsum_cuda.so")
@pytest.mark.parametrize("static", [False, True])
def test_a_cuda_program(prefix, tmp_path, static):
    nvcc = shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc"
    program = build(prefix, tmp_path, nvcc, "gpu_sum.cu", "ulpsum_cuda", static=static)
    done = run(program, env={"LD_LIBRARY_PATH": f"{prefix}/lib"}, status=None)
    if "no usable NVIDIA GPU" in done.stderr:
        pytest.skip("it builds and starts, but there is no GPU")
    assert done.stdout == "1\n"


def test_libraries_are_versioned_and_export_just_their_headers(prefix):
    headers = sorted((prefix / "include").iterdir())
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
