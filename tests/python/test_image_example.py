"""examples/image_filter.py cleans its photograph, and takes others as people save them."""

import importlib
import re

import numpy as np
import pytest
from PIL import Image

from support import ROOT, run_python

COLOURS = np.random.default_rng(0).integers(0, 256, (6, 9, 3), dtype=np.uint8)


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    return importlib.import_module("image_filter")


def test_it_removes_the_specks_and_prints_its_speed(device, tmp_path):
    process = run_python(ROOT / "examples" / "image_filter.py", cwd=tmp_path)
    assert process.returncode == 0, process.stderr
    assert f"Device: {device}" in process.stdout
    assert "CC BY" in process.stdout
    assert len(re.findall(r"^(?:SciPy|fusemat).* ms$", process.stdout, re.MULTILINE)) == 3
    with Image.open(tmp_path / "image_filter.png") as picture:
        top, _ = np.split(np.asarray(picture), 2)
    specked, cleaned = ((panel == 0).all(axis=-1).mean() for panel in np.split(top, 2, axis=1))
    assert specked > 0.04 > 10 * cleaned


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L", "P", "1"])
def test_any_picture_becomes_three_colours(mode, example, tmp_path):
    picture = Image.fromarray(COLOURS).convert(mode)
    picture.save(tmp_path / "photo.png")
    read = example.read_photograph(tmp_path / "photo.png")
    np.testing.assert_array_equal(read, np.asarray(picture.convert("RGB")))


def test_what_is_transparent_is_white(example, tmp_path):
    Image.fromarray(np.uint8([[[0, 0, 0, 0], [0, 0, 0, 255]]])).save(tmp_path / "ink.png")
    assert example.read_photograph(tmp_path / "ink.png").tolist() == [[[255] * 3, [0] * 3]]


def test_a_photograph_taken_sideways_is_turned(example, tmp_path):
    exif = Image.Exif()
    exif[Image.ExifTags.Base.Orientation] = 6
    Image.fromarray(COLOURS).save(tmp_path / "photo.png", exif=exif)
    read = example.read_photograph(tmp_path / "photo.png")
    np.testing.assert_array_equal(read, np.rot90(COLOURS, -1))


def test_a_file_that_cannot_be_used_says_why(example, tmp_path):
    (tmp_path / "notes.jpg").write_text("no picture")
    Image.fromarray(COLOURS[..., 0].astype(np.uint16) * 256).save(tmp_path / "deep.png")
    (tmp_path / "cut.ppm").write_text("P6 9")
    Image.fromarray(COLOURS).save(tmp_path / "tags.png", exif=b"Exif\0\0spoilt tags")
    for name, message in {
        "cut.ppm": "cannot read",
        "tags.png": "cannot read",
        "notes.jpg": "identify",
        "absent": "No such",
        "deep.png": "8 bits",
    }.items():
        with pytest.raises(SystemExit, match=message):
            example.read_photograph(tmp_path / name)
