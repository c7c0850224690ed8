"""Runs every test on every device that is present, or on FUSEMAT_DEVICE alone if that is set."""

import os

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

import fusemat as fm

pytest.register_assert_rewrite("support")

from support import configuration  # noqa: E402

# This raises, and so fails the run, if FUSEMAT_DEVICE names a device that cannot be had.
DEFAULT = str(fm.default_device())
DEVICES = [DEFAULT] if os.environ.get("FUSEMAT_DEVICE") else sorted({"cpu", DEFAULT})

# Seeded, and shorter on a GPU, where each new dtype or layout compiles a kernel.
settings.register_profile(
    "seeded",
    max_examples=40 if DEVICES == ["cpu"] else 12,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=1000)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--programs",
        type=int,
        metavar="N",
        help="random programs to run (default: 1600 on the CPU, and 48 on a GPU, which compiles)",
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "gpu: has no meaning on the CPU back end")
    config.addinivalue_line(
        "markers", "kernels: runs a kind of kernel on small data, for sanitizers"
    )


def pytest_report_header():
    return f"fusemat devices: {', '.join(DEVICES)}"


def pytest_generate_tests(metafunc):
    metafunc.parametrize("device", DEVICES, indirect=True)


def pytest_collection_modifyitems(config, items):
    def applies(item):
        return item.callspec.params["device"] != "cpu" or not item.get_closest_marker("gpu")

    config.hook.pytest_deselected(items=[item for item in items if not applies(item)])
    items[:] = filter(applies, items)


@pytest.fixture(autouse=True)
def device(request):
    """The name of the default device during this test."""
    fm.set_default_device(request.param)
    with np.errstate(all="ignore"):  # the references meet NaN and overflow on purpose
        yield request.param
    fm.synchronize()  # a fault belongs to the test that caused it


@pytest.fixture
def queued_ffts(device):
    if device == "cpu" and "cpu fft: FFTW" not in configuration():
        pytest.skip("without FFTW, a transform on the CPU is no step")
