"""The programs and commands in the docs run as written, and their links lead somewhere."""

import os
import re
import sys

import pytest
from conftest import BUILD, ROOT, run

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
SEARCH = {
    "PATH": f"{BUILD}:{os.environ['PATH']}",
    "PYTHONPATH": ":".join(sys.path),
    "LD_LIBRARY_PATH": str(BUILD),
}


def blocks(language, holding=""):
    return [
        pytest.param(code, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, code in enumerate(re.findall(f"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M))
        if holding in code
    ]


@pytest.mark.parametrize("code", blocks("python"))
def test_python(code, tmp_path):
    for library in re.findall(r"^import (\w+)", code, re.M):
        pytest.importorskip(library)
    run(sys.executable, "-c", code, cwd=tmp_path, env=SEARCH)


@pytest.mark.parametrize("code", blocks("c", "int main"))
def test_c(code, tmp_path):
    run("cc", "-xc", "-", "-fopenmp", f"-I{ROOT}/include", f"-L{BUILD}", "-lulpsum", input=code, cwd=tmp_path)
    printed = run(tmp_path / "a.out", env=SEARCH).stdout.strip()
    promised = re.search(r"printf.*// ([\d. ]*)", code)[1].strip()
    assert printed == promised or not promised


@pytest.mark.parametrize("code", blocks("fortran"))
def test_fortran(code, tmp_path):
    if not (BUILD / "libulpsum_fortran.so").exists():
        pytest.skip("the Fortran module was not built")
    (tmp_path / "a.f90").write_text(code)
    run("gfortran", "a.f90", f"-I{BUILD}/include", f"-L{BUILD}", "-lulpsum_fortran", cwd=tmp_path)
    assert float(run(tmp_path / "a.out", env=SEARCH).stdout.split()[-1]) == 1


@pytest.mark.parametrize(
    "code", [b for b in blocks("sh", "ulpsum ") if not re.search("make|pkg-config", b.values[0])]
)
def test_commands(code, tmp_path):
    done = run("bash", "-c", code, cwd=tmp_path, env=SEARCH, status=None)
    assert done.stdout
    assert not re.search("^ulpsum:.*(option|cannot|must)|not found", done.stderr, re.M)
    assert done.returncode < 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            titles = re.findall("^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def test_the_figures_are_those_of_the_results():
    run(sys.executable, ROOT / "bench/figures.py", "--check")
