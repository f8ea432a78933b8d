"""An sdist builds a wheel, which works away from the checkout."""

import sys
import zipfile

from conftest import ROOT, run


def test_sdist_to_wheel_to_import(tmp_path):
    run(sys.executable, "-m", "build", "--no-isolation", "--sdist", "--outdir", tmp_path, ROOT)
    pip = [sys.executable, "-m", "pip"]
    # Without CUDA, for the sake of time.
    quick = {"MAKEFLAGS": "NVCC=", "MAKELEVEL": "0"}
    run(
        *pip,
        "wheel",
        "--no-build-isolation",
        "--no-cache-dir",
        *tmp_path.glob("*.tar.gz"),
        cwd=tmp_path,
        env=quick,
    )
    (wheel,) = tmp_path.glob("ulpsum-*-cp311-abi3-*.whl")
    assert {"ulpsum/py.typed", "ulpsum/_core.pyi"} <= set(zipfile.ZipFile(wheel).namelist())
    run(*pip, "install", "--target=site", wheel, cwd=tmp_path)
    script = "import ulpsum; print(ulpsum.sum([1e100, 1, -1e100]), ulpsum.has_cuda)"
    assert run(sys.executable, "-S", "-c", script, cwd=tmp_path / "site").stdout == "1.0 False\n"
