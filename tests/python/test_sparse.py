"""Making, converting and storing sparse matrices, and sums of them."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, strategies as st

import fusemat as fm
from fusemat.sparse import bsr_matrix, csr_matrix
from sparse_support import (
    SIDES,
    SPARSE_DTYPES,
    assert_matrix,
    assert_stored_as,
    blocksizes,
    sparse_matrices,
    whole_values,
    with_lengths,
)
from strategies import arrays, shapes
from support import DTYPES, assert_same, assert_values, count, output_of

SMALL = np.array([[1, 0, 2, 0], [0, 0, 3, 0]], "float32")


@given(sparse_matrices())
def test_unsorted_and_repeated_entries_mean_what_they_do_in_scipy(a):
    assert_stored_as(a.ours, a.theirs)
    assert_same(a.ours.toarray(), a.theirs.toarray())
    assert a.ours.has_canonical_format == a.theirs.has_canonical_format
    for method in ("sum_duplicates", "eliminate_zeros"):
        for matrix in a:
            getattr(matrix, method)()
        assert_stored_as(a.ours, a.theirs)
    assert a.ours.has_canonical_format


@given(SIDES, SIDES, st.sampled_from(SPARSE_DTYPES), st.sampled_from(["i1", "u4", "i8", "u8"]))
def test_entries_in_any_order_are_sorted_and_summed(rows, columns, dtype, index_dtype):
    rng = np.random.default_rng(0)
    size = rows * columns
    places = [rng.integers(0, max(side, 1), size).astype(index_dtype) for side in (rows, columns)]
    source = whole_values(rng, size, dtype), tuple(places)
    assert_stored_as(csr_matrix(source, (rows, columns)), sp.csr_matrix(source, (rows, columns)))


@given(arrays(DTYPES, shapes(max_dims=2), special=True, ties=True))
def test_a_dense_matrix_keeps_what_is_not_zero(x):
    expected = sp.csr_matrix(np.atleast_2d(x.host))
    assert_stored_as(csr_matrix(x.array), expected)


@pytest.mark.parametrize("name", ["csr_matrix", "bsr_matrix"])
@pytest.mark.parametrize(
    ("source", "options"),
    [
        ((2, 3), {}),
        ((0, 3), {"dtype": "complex64"}),
        (SMALL.tolist(), {"dtype": "int32"}),
        (([1.0, 2.0, 4.0], ([0, 2, 0], [1, 0, 1])), {}),
        (([], ([], [])), {"shape": (3, 2)}),
        *(
            (sp.csr_array(SMALL).asformat(f), {})
            for f in ("csr", "csc", "coo", "dia", "lil", "bsr")
        ),
    ],
)
def test_constructor_forms(name, source, options):
    expected = getattr(sp, name)(source, **options)
    made = getattr(fm.sparse, name)(source, **options)
    assert (made.format, type(made.to_scipy())) == (expected.format, type(expected))
    assert_matrix(made, expected.toarray())
    assert_matrix(csr_matrix(made, dtype="complex128"), expected.toarray().astype("complex128"))


def test_a_vector_of_scipy_is_a_row():
    assert_matrix(csr_matrix(sp.coo_array(SMALL[0])), SMALL[:1])


def test_the_shape_is_inferred_and_unused_items_are_dropped():
    assert csr_matrix(([1.0, 2.0], [4, 1], [0, 1, 2])).shape == (2, 5)
    assert bsr_matrix((np.ones((2, 2, 3)), [4, 1], [0, 2])).shape == (2, 15)
    assert bsr_matrix((4, 6), blocksize=(2, 3)).blocksize == (2, 3)
    assert_matrix(csr_matrix(([1.0, 2.0], [0, 99], [0, 1]), (1, 2)), np.array([[1.0, 0]]))


@pytest.mark.parametrize(
    ("source", "error", "text"),
    [
        (([1, 2], [0, 3], [0, 1, 2]), ValueError, "column index 3 is out of range"),
        (([1, 2], [0, -1], [0, 1, 2]), ValueError, "column index -1"),
        (([1, 2], [0, 2**32], [0, 1, 2]), ValueError, "column index 4294967296"),
        (([1, 2], np.array([0, 2**63], "u8"), [0, 1, 2]), ValueError, "column index"),
        (([1, 2], [0, 1], [0, 2, 1]), ValueError, "must not decrease"),
        (([1, 2], [0, 1], [0, 2**32 + 1, 2]), ValueError, "must not decrease"),
        (([1, 2], [0, 1], np.array([0, 2**31 - 1, -2], "i4")), ValueError, "must not decrease"),
        (([1, 2], [0, 1], [1, 1, 2]), ValueError, "start at 0"),
        (([1, 2], [0, 1], [0, 1, 3]), ValueError, "ends at 3"),
        (([1, 2], [0, 1], [0, 2]), ValueError, "3 elements"),
        (([1], [0, 1], [0, 1, 2]), ValueError, "2 indices"),
        (([1, 2], [[0, 1]], [0, 1, 2]), ValueError, "1-D"),
        (([[1, 2]], [0], [0, 1, 1]), ValueError, "1-D"),
        (([1, 2], [0.0, 1.0], [0, 1, 2]), TypeError, "integers"),
        (([1, 2], ([0, 2], [0, 0])), ValueError, "row index 2"),
        (([1, 2], ([0, 1], [0, -1])), ValueError, "column index -1"),
        (([1, 2], ([0], [0, 1])), ValueError, "1 row indices"),
        ((1, 2, 3, 4), ValueError, "a tuple must be"),
        ((-1, 3), ValueError, "sides"),
        (np.ones((3, 3)), ValueError, "was given"),
        (np.ones((2, 3, 1)), ValueError, "2-D"),
    ],
)
def test_a_malformed_matrix_is_refused(source, error, text):
    with pytest.raises(error, match=f"csr_matrix: .*{text}"):
        csr_matrix(source, (2, 3))


def test_malformed_blocks_and_scipy_matrices_are_refused():
    blocks = np.ones((1, 2, 2))
    for source, options, text in [
        ((blocks, [2], [0, 1]), {"shape": (2, 4)}, "block column index 2"),
        ((blocks, [0], [0, 1]), {"shape": (2, 3)}, "do not tile"),
        ((blocks, [0], [0, 1]), {"blocksize": (1, 1)}, "blocksize"),
        ((blocks[:, :0], [0], [0, 1]), {"shape": (2, 2)}, "do not tile"),
        (SMALL, {"blocksize": (2, 3)}, "do not tile"),
        (SMALL, {"blocksize": 2}, "two integers"),
    ]:
        with pytest.raises(ValueError, match=text):
            bsr_matrix(source, **options)
    for theirs in (sp.csr_matrix(SMALL), sp.csc_matrix(SMALL)):
        theirs.indices[0] = 10**6
        with pytest.raises(ValueError, match="out of range"):
            csr_matrix(theirs)


def test_a_pattern_cannot_be_changed(device):
    parts = [fm.asarray(x) for x in ([1.0, 2.0], np.array([0, 1], "i4"), np.array([0, 1, 2], "i4"))]
    a = csr_matrix(tuple(parts), copy=False)
    for part in parts:
        part.fill(10**9)
    for name in ("indices", "indptr"):
        with pytest.raises(ValueError, match="read-only"):
            getattr(a, name)[0] = 10**9
        with pytest.raises(AttributeError):
            setattr(a, name, parts[1])
    with pytest.raises(ValueError, match="must have shape"):
        a.data = fm.ones(1)
    assert_values(a @ fm.ones(2), [1, 2])


def test_values_can_be_changed_and_are_never_shared():
    a = csr_matrix(SMALL)
    others = [csr_matrix(a), a.tocsr(copy=True), a.tobsr(), a.T.T, copy.copy(a), copy.deepcopy(a)]
    assert_values(fm.ones(2) @ a, SMALL.sum(0))
    a.data *= 2
    assert_values(fm.ones(2) @ a, 2 * SMALL.sum(0))
    a.data = [1j, 2j, 3j]
    assert_matrix(a, SMALL.astype(complex) * 1j)
    for other in others:
        assert_matrix(other, SMALL)


@given(sparse_matrices(), st.data())
def test_conversions_and_transposes(a, data):
    dense = a.theirs.toarray()
    assert_stored_as(a.ours.tocsr(), a.theirs.tocsr())
    blocksize = data.draw(blocksizes(dense.shape))
    blocks = a.ours.tobsr(blocksize)
    assert blocks.blocksize == blocksize
    assert_matrix(blocks, dense)
    assert a.ours.T.format == a.ours.format
    assert_matrix(a.ours.T, dense.T)


@given(SIDES, SIDES, st.sampled_from(DTYPES), st.data())
def test_eye(rows, columns, dtype, data):
    k = data.draw(st.integers(-rows, columns))
    made = fm.sparse.eye(rows, columns, k, dtype)
    assert_stored_as(made, sp.csr_matrix(np.eye(rows, columns, k, dtype)))


@given(SIDES, SIDES, st.sampled_from(SPARSE_DTYPES), st.data())
def test_diags(rows, columns, dtype, data):
    offsets = data.draw(st.lists(st.integers(-rows, columns), min_size=1, max_size=4, unique=True))
    rng = np.random.default_rng(0)
    diagonals = [whole_values(rng, rng.choice([1, 12]), dtype) for _ in offsets]
    expected = sp.diags(diagonals, offsets, (rows, columns), dtype=dtype).toarray()
    made = fm.sparse.diags(diagonals, offsets, (rows, columns), dtype=dtype)
    assert_stored_as(made, sp.csr_matrix(expected))


def test_the_defaults_and_the_errors_of_eye_and_diags():
    assert_matrix(fm.sparse.identity(2, format="bsr"), np.eye(2))
    assert_matrix(fm.sparse.diags([1, 2], -1), np.diag([1.0, 2.0], -1))
    assert_matrix(fm.sparse.diags(fm.ones(2, fm.float32)), np.eye(2, dtype="float32"))
    assert_matrix(fm.sparse.diags(fm.ones((2, 2)), [0, 1]), np.triu(np.ones((2, 2))))
    for text, make in {
        "format 'dia'": lambda: fm.sparse.eye(2, format="dia"),
        "format 'csc'": lambda: fm.sparse.diags([1], format="csc"),
        "out of bounds": lambda: fm.sparse.eye(2, k=-(2**70)),
        "repeated": lambda: fm.sparse.diags([1, 2], [0, 0], (2, 2)),
        "does not fit": lambda: fm.sparse.diags([[1, 2]], [0], (3, 3)),
        "2 diagonals for 1": lambda: fm.sparse.diags([1, 2], [0], (3, 3)),
    }.items():
        with pytest.raises(ValueError, match=text):
            make()


@given(sparse_matrices(), st.data())
def test_sums_and_differences_drop_their_zeros(a, data):
    b = data.draw(sparse_matrices(a.ours.shape, ["float32", "complex64", "int64"]))
    first, second = a.theirs.toarray(), b.theirs.toarray()
    for made, dense in ((a.ours + b.ours, first + second), (a.ours - b.ours, first - second)):
        assert made.data.shape[1:] == a.ours.data.shape[1:]
        assert_matrix(made, dense)
        assert made.has_canonical_format
        assert made.data.any(axis=(1, 2) if made.format == "bsr" else ()).all()
    assert (b.ours - b.ours).nnz == 0


@pytest.mark.kernels
def test_a_sum_of_very_uneven_rows():
    a = with_lengths([0, 3000, 1, 0, 0, 40], 4000, seed=1)
    b = with_lengths([2000, 2000, 0, 0, 1, 1], 4000, seed=2)
    assert_matrix(a.ours + b.ours, (a.theirs + b.theirs).toarray())


@given(sparse_matrices(dtypes=["float32", "complex64", "int8"]))
def test_scaling(a):
    dense = a.theirs.toarray()
    for scale in (
        lambda x: x * 3,
        lambda x: 2j * x,
        lambda x: np.float64(0.5) * x,
        lambda x: x / 4,
    ):
        assert_matrix(scale(a.ours), scale(dense))
    assert_matrix(-a.ours.conj(), -dense.conj())
    assert_matrix(fm.asarray(2, fm.int8) * a.ours, 2 * dense)


def test_scaling_in_place_is_seen_through_every_name():
    a = alias = csr_matrix(SMALL)
    a *= 6
    a /= 2
    assert_matrix(alias, 3 * SMALL)


def test_adding_zero_keeps_the_dtype():
    a = csr_matrix(SMALL, dtype="int8")
    assert_matrix(a + 0.0, SMALL.astype("int8"))
    assert_matrix(0.0 - a, -SMALL.astype("int8"))


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_special_values_in_a_difference(dtype):
    first = np.array([[np.inf, np.inf, 0, 1, np.nan, 0]], dtype)
    second = np.array([[np.inf, 0, np.inf, 1, 0, 2]], dtype)
    made = csr_matrix(first) - csr_matrix(second)
    assert_matrix(made, np.array([[np.nan, np.inf, -np.inf, 0, np.nan, -2]], dtype))


def test_a_dtype_is_applied_where_scipy_applies_it():
    entries, compressed = ([0.5, 0.5], ([0, 0], [0, 0])), ([0.5, 0.5], [0, 0], [0, 2])
    for source in (entries, sp.coo_array(entries), sp.csr_array(compressed)):
        assert_matrix(csr_matrix(source, dtype=int), sp.csr_matrix(source, dtype=int).toarray())
    assert_matrix(csr_matrix(csr_matrix(compressed), dtype=int), np.array([[0]]))


def test_an_error_names_the_function_that_was_called():
    for name in ("kron", "kronsum"):
        with pytest.raises(ValueError, match=f"^{name}: .*2-D"):
            getattr(fm.sparse, name)(np.ones((1, 1, 1)), SMALL)
    with pytest.raises(ValueError, match=r"^bsr_matrix: row index 9"):
        bsr_matrix(([1], ([9], [0])), (2, 2))


def test_no_blocks_cost_nothing_to_expand():
    side = 2**20
    assert bsr_matrix((side, side), blocksize=(side, side)).tocsr().indptr.max() == 0


def test_operands_that_are_not_our_sparse_matrices():
    a, theirs = csr_matrix(SMALL), sp.csr_matrix(SMALL)
    assert_same(a + SMALL, 2 * SMALL)
    assert_same(SMALL[0] - a, SMALL[0] - SMALL)
    assert_matrix(a + theirs, 2 * SMALL)
    assert_matrix(sum([a, a]), 2 * SMALL)
    for error, text, work in [
        (NotImplementedError, "scalar", lambda: a + 1),
        (NotImplementedError, "two sparse", lambda: a @ a.T),
        (ValueError, r"\(2, 4\) and \(4, 2\)", lambda: a + a.T),
        (TypeError, "unsupported", lambda: a @ object()),
        (TypeError, "by a scalar", lambda: a / SMALL),
        (ValueError, "ambiguous", lambda: bool(a)),
        (TypeError, "compared", lambda: a == a),
        (TypeError, "toarray", lambda: np.asarray(a)),
        (MemoryError, "toarray", lambda: csr_matrix((2, 2**50)).toarray()),
    ]:
        with pytest.raises(error, match=text):
            work()


def test_a_scaled_matrix_costs_one_kernel():
    a = csr_matrix(SMALL)
    assert count("kernels", lambda: -(a * 2) / 3)[0] == 1


@pytest.mark.gpu
def test_devices(device):
    a = csr_matrix(SMALL, device="cpu")
    assert str(fm.sparse.kron(SMALL, a).device) == str((a @ SMALL.T).device) == "cpu"
    assert_matrix(a.to_device(device) + csr_matrix(a, device=device), 2 * SMALL)
    for work in (lambda: a + a.to_device(device), lambda: a @ fm.ones(4)):
        with pytest.raises(ValueError, match="different devices"):
            work()


def test_repr(device):
    assert repr(bsr_matrix(SMALL, blocksize=(2, 2))) == (
        "<fusemat.sparse.bsr_matrix of shape (2, 4): nnz=8, blocksize=(2, 2), "
        f"dtype=float32, device='{device}'>"
    )


@given(sparse_matrices())
def test_a_pickle_keeps_everything(a):
    assert_stored_as(pickle.loads(pickle.dumps(a.ours)), a.theirs)


def test_a_stored_pickle_loads():
    loaded = pickle.loads((Path(__file__).parent / "data" / "sparse-1.pickle").read_bytes())
    assert_stored_as(loaded, sp.bsr_matrix(SMALL, blocksize=(1, 2)))


def test_a_damaged_or_later_pickle_is_refused():
    restore, (version, state) = csr_matrix(SMALL).__reduce__()
    for damage in ({"shape": (2, 2)}, {"indptr": state["indptr"][::-1]}, {"data": None}):
        with pytest.raises(pickle.UnpicklingError, match="damaged"):
            restore(version, state | damage)
    with pytest.raises(pickle.UnpicklingError, match="Upgrade"):
        restore(version + 1, state)


def test_scipy_is_not_imported():
    work = "import sys, fusemat as fm; fm.sparse.csr_matrix([[1]], device='cpu') @ [1]"
    assert output_of(f"{work}; print('scipy' in sys.modules)") == "False"
