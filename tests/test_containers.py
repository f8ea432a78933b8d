""".gz, .npz and .safetensors, and the formats that are refused."""

import bz2
import gzip
import io
import lzma
import pickle
import struct
import tarfile
import zipfile

import ml_dtypes
import numpy as np
import pytest
import safetensors.numpy
from conftest import ulpsum, ulpsum_json

FOUR = np.arange(1, 5, dtype="f4")


def written(write, *arguments, **named):
    out = io.BytesIO()
    write(out, *arguments, **named)
    return out.getvalue()


WRITERS = {
    ".npz": lambda arrays: written(np.savez, **arrays),
    "_deflated.npz": lambda arrays: written(np.savez_compressed, **arrays),
    ".safetensors": lambda arrays: safetensors.numpy.save(arrays, {"made by": "a test"}),
}


@pytest.mark.parametrize("ending", WRITERS)
def test_the_only_array_needs_no_name(save, ending):
    content = WRITERS[ending]({"x": FOUR})
    for path in (save(content, ending), save(content, ".bin"), save(gzip.compress(content), ending + ".gz")):
        assert ulpsum("sum", path, "--type=f32").stdout == "10\n"
    assert ulpsum("sum", "-", input=content).stdout == b"10\n"


@pytest.mark.parametrize("ending", WRITERS)
def test_a_name_picks_one_of_several(save, ending):
    large = np.arange(1e6).reshape(-1, 4)
    content = WRITERS[ending]({"odd": np.ones(3, "i1"), "layer:0.weight": large, "none": np.ones((0, 2))})
    path = save(content, ending)
    assert ulpsum("sum", f"{path}:odd").stdout == "3\n"
    assert ulpsum("sum", f"{path}:none").stdout == "0\n"
    assert ulpsum_json("diff", f"{path}:layer:0.weight", save(large))["verdict"] == "identical"
    assert ulpsum("sum", "-:odd", input=content).stdout == b"3\n"
    assert "'layer:0.weight'" in ulpsum("sum", path, status=2).stderr
    assert "no array 'bias'" in ulpsum("sum", f"{path}:bias", status=2).stderr


def test_safetensors_states_bf16(save):
    path = save(safetensors.numpy.save({"x": np.full(1000, 0.5, ml_dtypes.bfloat16)}), ".safetensors")
    assert ulpsum("sum", path).stdout == "500\n"
    assert "holds bf16, not f16" in ulpsum("sum", path, "--type=f16", status=2).stderr


def test_gzip_holds_any_format(save):
    lines = b"0.25\n" * 1000000
    assert ulpsum("sum", save(gzip.compress(lines) + gzip.compress(b"1\n"), ".csv.gz")).stdout == "250001\n"
    assert ulpsum("sum", save(gzip.compress(FOUR.tobytes()), ".f32.gz")).stdout == "10\n"
    assert ulpsum("sum", "-", input=gzip.compress(written(np.save, FOUR))).stdout == b"10\n"


def flip(content, at):
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


def test_damage_is_noticed(save):
    packed, npz, tensors = (
        gzip.compress(b"1\n2\n" * 99),
        WRITERS[".npz"]({"x": FOUR}),
        WRITERS[".safetensors"]({"x": FOUR}),
    )
    for content, cause in [
        (packed[:-3], "cut short"),
        (flip(packed, len(packed) - 6), "damaged"),
        (packed + b"3\n4\n", "damaged"),
        (gzip.compress(packed), "twice"),
        (flip(npz, npz.index(FOUR.tobytes())), "CRC"),
        (npz[:-30], "not a whole zip"),
        (tensors[:-1], "truncated"),
        (tensors[:30], "cut short"),
        (tensors.replace(b"[4]", b"[5]"), "needs 20 bytes"),
        (tensors.replace(b'"shape"', b'"shope"'), "damaged"),
    ]:
        assert cause in ulpsum("sum", save(content, ".dat"), status=2).stderr


def zipped(name):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr(name, FOUR.tobytes())
    return out.getvalue()


def tarred():
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("x"))
    return out.getvalue()


def records(order, *arrays):
    return b"".join(struct.pack(order + "i", a.nbytes).join([b"", a.tobytes(), b""]) for a in arrays)


OTHERS = [
    ("PyTorch checkpoint", zipped("archive/data.pkl")),
    ("not .npz", zipped("x.csv")),
    ("NetCDF", b"CDF\x01" + bytes(28) + FOUR.tobytes()),
    ("HDF5", b"\x89HDF\r\n\x1a\n" + bytes(24)),
    ("Parquet", b"PAR1\x15\x00" + bytes(26)),
    ("bzip2", bz2.compress(bytes(99))),
    ("xz", lzma.compress(bytes(99))),
    ("tar", tarred()),
    ("tar", gzip.compress(tarred())),
    *[("pickle", pickle.dumps(FOUR, protocol)) for protocol in (2, 3, 4, 5)],
    ("Fortran", records("<", FOUR)),
    ("Fortran", records(">", FOUR, FOUR[:1], np.ones(1 << 19, "f4"))),
]


@pytest.mark.parametrize(("name", "content"), OTHERS, ids=[name for name, _ in OTHERS])
def test_other_containers_are_refused_whatever_their_name(save, name, content):
    for ending in (".bin", ".f32", ".dat"):
        assert name in ulpsum("mean", save(content, ending), "--type=f32", status=2).stderr
    assert name in ulpsum("mean", "-", "--type=f32", input=content, status=2).stderr.decode()


def test_text_and_raw_are_not_taken_for_each_other(save):
    assert ulpsum("sum", save("PAR1,PAR2\n1.5,2\n"), "--column=PAR1").stdout == "1.5\n"
    assert "holds text" in ulpsum("sum", save("1.5\n2.5\n", ".bin"), "--type=f32", status=2).stderr
