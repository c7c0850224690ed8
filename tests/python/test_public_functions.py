"""The public functions as Python objects."""

import pickle

import pytest

import cudamat as cm
import fusemat as fm


@pytest.mark.parametrize(
    "module", [fm, fm.fft, fm.linalg, fm.ndimage, fm.random, fm.signal, fm.sparse, cm, cm.learn]
)
def test_functions_pickle_by_name(module):
    for function in filter(callable, (getattr(module, name) for name in module.__all__)):
        assert pickle.loads(pickle.dumps(function)) is function


def test_a_function_kept_in_a_class_does_not_bind():
    class Layer:
        combine = fm.add

    assert int(Layer().combine(fm.asarray(1), 2)) == 3
