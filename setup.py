"""Lets setuptools package the extension that the Makefile builds."""

import importlib.util
import re
import runpy
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

BUILD = "build/wheel"
runpy.run_path("python/check_version.py")


def dlpack_folder() -> str:
    """DLPack's makers publish its header in this package. Without that, the system's header serves."""
    package = importlib.util.find_spec("tvm_ffi")
    return str(Path(package.origin).parent / "include") if package and package.origin else ""


class BuildWithMake(build_ext):
    def build_extension(self, ext: Extension) -> None:
        settings = [f"BUILD={BUILD}", f"PYTHON={sys.executable}", f"DLPACK={dlpack_folder()}", "CFLAGS=-O3"]
        subprocess.run(["make", "python-extension", *settings], check=True)
        target = Path(self.get_ext_fullpath(ext.name))
        target.parent.mkdir(parents=True, exist_ok=True)
        self.copy_file(f"{BUILD}/python/ulpsum/_core.abi3.so", str(target))


setup(
    version=re.findall(r'ULPSUM_VERSION "(.*)"', Path("include/ulpsum.h").read_text())[0],
    ext_modules=[Extension("ulpsum._core", [], py_limited_api=True)],
    cmdclass={"build_ext": BuildWithMake},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
