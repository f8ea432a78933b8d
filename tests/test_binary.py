""".npy and raw files."""

import io
import math

import numpy as np
import pytest
from conftest import ulpsum, ulpsum_json

MATRIX = np.arange(12.0).reshape(3, 4) / 4


def npy_bytes(array, version=(1, 0)):
    out = io.BytesIO()
    np.lib.format.write_array(out, array, version)
    return out.getvalue()


@pytest.mark.parametrize("dtype", ["<f2", ">f2", "<f4", ">f4", "<f8", ">f8"])
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_every_version_byte_order_and_layout(save, dtype, order, version):
    path = save(npy_bytes(MATRIX.astype(dtype, order=order), version), ".npy")
    assert ulpsum("sum", path).stdout == "16.5\n"
    assert ulpsum("sum", path, "--column=2").stdout == "3.75\n"
    assert ulpsum_json("diff", path, save(MATRIX))["verdict"] == "identical"


@pytest.mark.parametrize("dtype", ["i1", ">i2", "i4", "i8"])
def test_integers(save, dtype):
    assert ulpsum("sum", save(np.array([-100, 7, 90], dtype))).stdout == "-3\n"


@pytest.mark.parametrize("dtype", ["V2", "u2"])
def test_bf16_through_the_type_option(save, dtype):
    path = save(np.full(10000, 0x3F00, "u2").view(dtype))
    assert ulpsum("sum", path, "--type=bf16").stdout == "5000\n"
    assert ulpsum("sum", path, "--type=bf16", "--result=bf16").stdout == "4992\n"


@pytest.mark.parametrize("n", [0, 1, 131056, 131073, 9000001])
def test_files_and_pipes_of_any_length(save, n):
    values = np.random.default_rng(n).integers(-1000, 1000, n).astype("f8")
    want = f"{values.sum():.0f}\n"
    assert ulpsum("sum", save(values)).stdout == want
    assert ulpsum("sum", save(values.tobytes(), ".bin"), "--type=f64").stdout == want
    assert ulpsum("sum", "-", input=npy_bytes(values)).stdout.decode() == want
    assert ulpsum("sum", "-", "--type=f64", input=values.tobytes()).stdout.decode() == want


GOOD = npy_bytes(MATRIX)
DAMAGED = {
    "truncated": GOOD[:-8],
    "promises 96 bytes|more bytes follow": GOOD + bytes(8),
    "cut short": GOOD[:60],
    "impossibly large": GOOD.replace(b"(3, 4), }" + b" " * 20, b"(3, 400000000000000000000), }"),
    "promises": GOOD.replace(b"(3, 4), }" + b" " * 12, b"(3, 4000000000000), }"),
    "expected a length": GOOD.replace(b"(3, 4)", b"(3,-4)"),
    "version 9.0": GOOD[:6] + b"\x09" + GOOD[7:],
    "limit of 64 KB": GOOD[:6] + b"\x02\x00\xff\xff\xff\x7f" + GOOD[12:],
    "complex": npy_bytes(np.zeros(2, complex)),
    "named fields": npy_bytes(np.zeros(2, [("a", "f4")])),
    "give --type bf16": npy_bytes(np.zeros(2, "V2")),
    "too many digits": npy_bytes(np.array([2**53 + 1])),
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_a_damaged_or_lying_file_is_refused(save, cause):
    from_file = ulpsum("sum", save(DAMAGED[cause], ".npy"), status=2).stderr
    from_pipe = ulpsum("explain", "-", input=DAMAGED[cause], status=2).stderr.decode()
    for message in (from_file, from_pipe):
        assert any(part in message for part in cause.split("|"))


def test_types_that_are_missing_or_wrong(save):
    assert "--type" in ulpsum("sum", save(MATRIX.tobytes(), ".dat"), status=2).stderr
    assert "multiple of 4" in ulpsum("sum", save(bytes(7), ".bin"), "--type=f32", status=2).stderr
    assert "holds f64, not f32" in ulpsum("sum", save(MATRIX), "--type=f32", status=2).stderr


@pytest.mark.parametrize("name", ["f16", "f32", "f64"])
def test_gen_writes_the_same_values_in_every_format(tmp_path, name):
    for ending in ("npy", "bin", "txt"):
        ulpsum("gen", "normal", "300K", "--type", name, "--seed=5", "-o", tmp_path / f"x.{ending}")
    values = np.load(tmp_path / "x.npy")
    assert values.shape == (300 * 1024,)
    assert values.tobytes() == (tmp_path / "x.bin").read_bytes()
    assert float(ulpsum("sum", tmp_path / "x.txt").stdout) == math.fsum(values.tolist())
    assert len(list(tmp_path.iterdir())) == 3


def test_a_name_can_give_the_type(tmp_path):
    path = tmp_path / "x.f32"
    path.touch(0o600)
    ulpsum("gen", "constant", "10", "-o", path)
    assert (path.stat().st_size, path.stat().st_mode & 0o777) == (40, 0o600)
    assert ulpsum("sum", path).stdout == "1\n"
    assert "its name says f32" in ulpsum("sum", path, "--type=f64", status=2).stderr
