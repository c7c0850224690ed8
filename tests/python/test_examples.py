"""The examples learn, and take data as people save it."""

import importlib
import re

import numpy as np
import pytest
from PIL import Image

from support import ROOT, run_python

PIXELS = np.random.default_rng(0).integers(0, 256, (400, 4, 4), dtype=np.uint8)


@pytest.fixture
def image_data(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    return importlib.import_module("image_data")


def run_example(name, *arguments, cwd):
    # NumPy's BLAS threads spin, which makes them very slow beside other tests.
    return run_python(ROOT / "examples" / name, *arguments, cwd=cwd, OPENBLAS_NUM_THREADS=1)


def errors(process):
    """The first and last errors of cudamat, and then of NumPy."""
    assert process.returncode == 0, process.stderr
    rows = re.findall(r"^(?:cudamat|NumPy) +([\d.]+) +([\d.]+)", process.stdout, re.MULTILINE)
    return np.array(rows, float)


def test_the_rbm_learns_the_digits_and_draws_its_filters(device, tmp_path):
    process = run_example("rbm.py", "--steps", 40, cwd=tmp_path)
    ours, numpy = errors(process)
    assert f"Device: {device}" in process.stdout
    assert ours[1] < ours[0] / 2
    assert ours == pytest.approx(numpy, rel=0.2)  # their samples differ
    with Image.open(tmp_path / "rbm_filters.png") as picture:
        assert np.asarray(picture).std() > 20


def test_the_network_learns_the_digits(tmp_path):
    process = run_example("mlp.py", "--steps", 300, cwd=tmp_path)
    ours, numpy = errors(process)
    assert ours == pytest.approx(numpy, abs=2e-4)
    assert float(re.search(r"cudamat is right on ([\d.]+)%", process.stdout)[1]) > 88


def test_the_examples_train_on_files(tmp_path):
    labels = np.arange(400) % 2
    np.save(tmp_path / "images.npy", PIXELS[labels])  # two pictures, over and over
    np.save(tmp_path / "labels.npy", labels)
    for name, *more in (("rbm.py", "--picture", "p.png"), ("mlp.py", "--labels", "labels.npy")):
        process = run_example(name, "--data", "images.npy", "--steps", 150, *more, cwd=tmp_path)
        first, last = errors(process)[0]
        assert last < first / 2
    assert (tmp_path / "p.png").exists()


def test_the_radar_finds_its_targets_and_draws_them(device, tmp_path):
    process = run_example("radar.py", "--channels", 3, cwd=tmp_path)
    assert process.returncode == 0, process.stderr
    assert f"Device: {device}" in process.stdout
    found = re.findall(r"Doppler bin (\d+), range (\d+)", process.stdout)
    assert len(found) == 5 and ("128", "4000") in found
    assert len(re.findall(r"\d ms$", process.stdout, re.MULTILINE)) == 3
    with Image.open(tmp_path / "radar.png") as picture:
        green = np.asarray(picture)[..., 1]
    assert green[128, 4000 // 8] > np.median(green) + 50


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rbm.py", "--data", "absent.npy"], "absent.npy: No such file"),
        (["rbm.py", "--picture", "absent/p.png"], "absent/p.png"),
        (["mlp.py", "--data", "images.npy"], "--labels"),
        (["mlp.py", "--steps", "0"], "positive"),
        (["radar.py", "--channels", "2"], "fewer than 3"),
    ],
)
def test_a_wrong_command_gets_a_message(arguments, message, tmp_path):
    process = run_example(*arguments, cwd=tmp_path)
    assert process.returncode != 0
    assert message in process.stderr
    assert "Traceback" not in process.stderr


GOOD_FILES = {
    "bytes": lambda file: np.save(file, PIXELS),
    "rows of float64": lambda file: np.save(file, PIXELS.reshape(400, 16) / 255),
    "reals up to 255": lambda file: np.save(file, PIXELS.astype(">f4")),
    "column-major": lambda file: np.save(file, np.asfortranarray(PIXELS.reshape(400, 16))),
    "with a channel": lambda file: np.save(file, PIXELS[:, None]),
    "an archive of one": lambda file: np.savez_compressed(file, PIXELS),
}
BAD_FILES = {
    "holds 5 images": lambda file: np.save(file, PIXELS[:5]),
    "NaN": lambda file: np.save(file, np.where(PIXELS == 7, np.nan, PIXELS)),
    "negative": lambda file: np.save(file, PIXELS - 128.0),
    r"shape \(400, 4, 4, 3\)": lambda file: np.save(file, np.stack([PIXELS] * 3, axis=-1)),
    r"shape \(16, 399\)": lambda file: np.save(file, PIXELS.reshape(400, 16)[1:].T),
    r"shape \(6400,\)": lambda file: np.save(file, PIXELS.ravel()),
    "not real numbers": lambda file: np.save(file, PIXELS.astype(str)),
    "'x', 'y'": lambda file: np.savez(file, x=PIXELS, y=PIXELS),
    "not a complete .npy": lambda file: file.write(b"0,1,2\n3,4,5\n"),
    "complete .npy file": lambda file: (np.save(file, PIXELS), file.truncate(1000)),
    ".npy file of numbers": lambda file: np.save(file, {"images": PIXELS}),
}


def saved(write, folder):
    with (folder / "data").open("wb") as file:
        write(file)
    return folder / "data"


@pytest.mark.parametrize("name", GOOD_FILES)
def test_images_as_people_save_them(name, image_data, tmp_path):
    images = image_data.load_images(saved(GOOD_FILES[name], tmp_path), at_least=128)
    assert images.dtype == np.float32
    np.testing.assert_allclose(images, PIXELS / 255, rtol=1e-6)


@pytest.mark.parametrize("message", BAD_FILES)
def test_a_file_that_cannot_be_used_says_why(message, image_data, tmp_path):
    with pytest.raises(image_data.DataError, match=message):
        image_data.load_images(saved(BAD_FILES[message], tmp_path), at_least=128)


@pytest.mark.parametrize(
    ("labels", "message"), [(np.eye(4), "one label for each"), ([0.5] * 4, "whole")]
)
def test_labels_that_cannot_be_used_say_why(labels, message, image_data, tmp_path):
    with pytest.raises(image_data.DataError, match=message):
        image_data.load_labels(saved(lambda file: np.save(file, labels), tmp_path), count=4)
