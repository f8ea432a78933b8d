"""Lets setuptools package the extension that the Makefile builds."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

BUILD = "build/wheel"
runpy.run_path("python/check_version.py")


class BuildWithMake(build_ext):
    def build_extension(self, ext: Extension) -> None:
        subprocess.run(
            ["make", "python-extension", f"BUILD={BUILD}", f"PYTHON={sys.executable}", "CFLAGS=-O3"],
            check=True,
        )
        target = Path(self.get_ext_fullpath(ext.name))
        target.parent.mkdir(parents=True, exist_ok=True)
        self.copy_file(f"{BUILD}/python/ulpsum/_core.abi3.so", str(target))


setup(
    version=re.findall(r'ULPSUM_VERSION "(.*)"', Path("include/ulpsum.h").read_text())[0],
    ext_modules=[Extension("ulpsum._core", [], py_limited_api=True)],
    cmdclass={"build_ext": BuildWithMake},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
