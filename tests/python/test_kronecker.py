"""Kronecker operators: products, elements, and what they are as Python objects."""

import copy
import functools
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
import scipy.sparse.linalg
from hypothesis import given, strategies as st

import fusemat as fm
from fusemat.linalg import KroneckerProduct, KroneckerSum
from kronecker_operators import (
    FLOATING,
    KINDS,
    assert_near,
    operators,
    thinned,
    tridiagonal,
    whole_matrix,
)
from strategies import arrays, shapes
from support import assert_values, count, pair, sample, wide

each_kind = pytest.mark.parametrize("kind", KINDS)


@each_kind
@given(data=st.data())
def test_products_on_either_side(kind, data):
    k, whole, magnitudes = data.draw(operators(kind))
    if data.draw(st.booleans()):
        k, whole, magnitudes = k.T, whole.T, magnitudes.T
    assert k.shape == whole.shape
    others = data.draw(shapes(max_dims=3, max_side=3))
    dtypes = [k.dtype.name] * 4 + ["bool", "int16", *FLOATING]
    right = data.draw(arrays(dtypes, (*others[:-1], k.shape[1], *others[-1:])))
    left = data.draw(arrays(dtypes, (*others, k.shape[0])))
    # Each of up to 4 factors adds up to 4 terms, so an element's error is so many roundings of the
    # sum of its terms' magnitudes. As many again are for complex products and for the reference.
    for x, product, expected, sizes in (
        (right, k @ right.array, whole @ right.host, magnitudes @ abs(wide(right.host))),
        (left, left.array @ k, left.host @ whole, abs(wide(left.host)) @ magnitudes),
    ):
        dtype = np.result_type(k.dtype, x.host)
        assert (product.dtype, product.shape) == (dtype, expected.shape)
        assert np.all(abs(fm.asnumpy(product) - expected) <= 16 * np.finfo(dtype).eps * sizes)


@each_kind
def test_merged_factors_are_as_precise_as_the_operand(kind):
    factors = [sample((2, 2), seed=seed) + 3 * np.eye(2, dtype="float32") for seed in range(8)]
    k, whole, x = kind(*factors), whole_matrix(kind, factors), sample(256, "float64")
    assert (k @ x.astype("float32")).dtype == np.float32
    assert_near(k @ x, whole @ x, np.float64)
    assert_near(x @ k, x @ whole, np.float64)
    assert_near(k.solve(whole @ x), x, np.float64, 8 * np.linalg.cond(whole))


@each_kind
@given(data=st.data())
def test_elements_and_their_sums(kind, data):
    k, whole, _ = data.draw(operators(kind, square=data.draw(st.booleans())))
    assert_near(k.todense(), whole, k.dtype)
    assert_near(k.conj().T.todense(), whole.conj().T, k.dtype)
    scale = np.abs(whole).sum() + 1
    for axis in (None, data.draw(st.sampled_from([0, 1, -1, -2, (0,), (1, 0)]))):
        assert_near(k.sum(axis), whole.sum(axis), k.dtype, scale=scale)
    for offset in (0, data.draw(st.integers(-len(whole) - 1, whole.shape[1] + 1))):
        assert_near(k.diagonal(offset), whole.diagonal(offset), k.dtype)
        assert_near(k.trace(offset), whole.trace(offset), k.dtype, scale=scale)


def test_a_sum_has_the_order_of_scipys():
    a, b, c = (scipy.sparse.csr_array(thinned((n, n), "float64")) for n in (2, 3, 4))
    expected = scipy.sparse.kronsum(scipy.sparse.kronsum(a, b), c)
    assert_near(KroneckerSum(a, b, c).todense(), expected.toarray(), np.float64)


@pytest.mark.parametrize("form", [fm.sparse.csr_matrix, fm.sparse.bsr_matrix, fm.asarray])
def test_grid_operators_of_tridiagonal_factors(form):
    t, s = tridiagonal(20).toarray(), tridiagonal(6, bands=(1, -3, 2)).toarray()
    host, x = pair(120)
    across = KroneckerProduct(fm.sparse.eye(6, dtype="float32"), form(t)) @ x
    down = KroneckerProduct(form(s), fm.sparse.eye(20, dtype="float32")) @ x
    assert_near(across, np.kron(np.eye(6), t) @ host, np.float32)
    assert_near(down, np.kron(s, np.eye(20)) @ host, np.float32)
    assert_near(KroneckerSum(form(t), form(s)) @ x, fm.asnumpy(across + down), np.float32)


def irregular(shape, dtype):
    """Bands that break off, scattered entries, an empty row and a full one."""
    banded = np.triu(np.tril(sample(shape, dtype), 2), -1)
    banded[shape[0] // 2 :] += thinned(shape, dtype, 1, 0.02)[shape[0] // 2 :]
    banded[1] = 0
    banded[-1] = sample(shape[1], dtype)
    return scipy.sparse.csr_array(banded)


def along_axes(matrices, grid):
    """The sum of each matrix applied along its own axis of the grid, where it is not None."""
    terms = []
    for axis, matrix in enumerate(matrices):
        if matrix is not None:
            moved = np.moveaxis(wide(grid), axis, 0)
            term = (matrix @ moved.reshape(len(moved), -1)).reshape(-1, *moved.shape[1:])
            terms.append(np.moveaxis(term, 0, axis))
    return sum(terms)


GRIDS = [
    pytest.param((37, 150), 1, "float32", marks=pytest.mark.kernels),
    pytest.param((5, 7, 33), 3, "complex64", marks=pytest.mark.kernels),
    pytest.param((19, 41), 40, "complex128", marks=pytest.mark.kernels),
    ((703, 811), 1, "float32"),
    ((3, 401, 229), 2, "float64"),
    ((2, 3, 2, 3, 2, 3, 2, 3, 4), 1, "float32"),
]


@pytest.mark.parametrize(("sides", "columns", "dtype"), GRIDS)
def test_a_sum_of_sparse_factors_is_one_pass(sides, columns, dtype):
    matrices = [irregular((side, side), dtype) for side in sides]
    k = KroneckerSum(*reversed(matrices))
    grid = sample((*sides, columns), dtype)
    expected = along_axes(matrices, grid).reshape(-1, columns)
    for order in "CF":
        x = fm.asarray(grid.reshape(-1, columns), order=order)
        assert_near(k @ x, expected, dtype)
        assert count("kernels", functools.partial(k.__matmul__, x))[0] == 1


@pytest.mark.parametrize(
    ("before", "shape", "after"),
    [
        (1, (300, 170), 1),
        (50, (90, 131), 1),
        (3, (131, 90), 5),
        (2, (701, 40), 403),
        (4001, (3, 5), 47),
    ],
)
def test_identities_cost_a_product_nothing(before, shape, after):
    matrix = irregular(shape, "float32")
    eye = functools.partial(fm.sparse.eye, dtype="float32")
    k = KroneckerProduct(eye(before), matrix, scipy.sparse.identity(after, "float32"))
    grid, x = pair((before, shape[1], after))
    assert_near(k @ x.reshape(-1), along_axes([None, matrix], grid).ravel(), np.float32)
    assert count("kernels", lambda: k @ x.reshape(-1))[0] == 1


def test_a_sum_of_large_dense_factors_and_sparse_ones():
    matrices = [sample((20, 20)), tridiagonal(5).toarray(), sample((17, 17), seed=1)]
    host, x = pair((1700, 2))
    k = KroneckerSum(matrices[0], tridiagonal(5), matrices[2])
    whole = whole_matrix(KroneckerSum, matrices)
    assert_near(k @ x, whole @ host, np.float32)
    assert_near(x.T @ k, host.T @ whole, np.float32)


@pytest.mark.parametrize("host", [[[1, 0], [1, 0]], [[1, 1], [0, 0]], [[1, 0], [0, 2]]])
def test_what_is_nearly_an_identity_is_applied(host):
    assert_values(KroneckerProduct(scipy.sparse.csr_array(host)) @ [3, 5], np.dot(host, [3, 5]))


def test_repeated_and_unsorted_entries_add_up():
    matrix = fm.sparse.csr_matrix(([1.0, 2, 4, 8], [1, 0, 1, 1], [0, 3, 4]), shape=(2, 2))
    k = KroneckerProduct(matrix)
    assert_values(k @ [1, 10], [52, 80])
    assert_values(k.diagonal(1), [5])


@each_kind
def test_infinity_reaches_only_the_rows_that_have_an_entry_for_it(kind):
    t, x = tridiagonal(40), np.ones(1600, np.float32)
    x[0] = np.inf
    whole = (scipy.sparse.kron if kind is KroneckerProduct else scipy.sparse.kronsum)(t, t, "csr")
    assert_values(kind(t, t) @ x, whole @ x)


def test_a_total_takes_two_kernels_at_most():
    a, b = pair((128, 128))[1], pair((128, 128), seed=1)[1]
    assert count("kernels", lambda: KroneckerProduct(a, b).sum())[0] <= 2


def test_partial_products_of_totals_may_be_out_of_range():
    large, small = np.full((4, 4), 2.0**100, "float32"), np.full((4, 4), 2.0**-100, "float32")
    k = KroneckerProduct(scipy.sparse.csr_array(large), large, small, small)
    assert (float(k.sum()), float(k.trace())) == (256**2, 256)


def test_an_operator_far_larger_than_memory():
    k = KroneckerProduct(*[np.array([[1.0, 0], [1, 1]])] * 62)
    assert k.shape == (2**62, 2**62)
    assert float(k.sum()) == pytest.approx(3**62)
    assert float(k.trace()) == 2**62
    assert_values(k.diagonal(2 - 2**62), [1, 1])
    assert_values(k.diagonal(-(2**70)), np.zeros(0))
    for large in (k, KroneckerSum(*[np.eye(1000)] * 2)):
        with pytest.raises(MemoryError, match="todense: the matrix is too large to form"):
            large.todense()


def test_a_vector_too_large_for_memory_is_refused_at_the_call():
    square, tall = KroneckerSum(*[np.eye(32)] * 9), KroneckerProduct(*[np.ones((32, 1))] * 9)
    for call in (
        square.diagonal,
        lambda: square.diagonal(1),
        square.eigh,
        square.slogdet,
        lambda: tall.sum(1),
        lambda: tall @ [1],
    ):
        with pytest.raises(MemoryError, match="out of memory"):
            call()


@each_kind
def test_an_operator_has_its_own_copy_of_its_factors(kind):
    dense, sparse = fm.asarray([[1.0, 2], [3, 4]]), fm.sparse.eye(2)
    k, whole = kind(dense, sparse), whole_matrix(kind, [[[1, 2], [3, 4]], np.eye(2)])
    for array in (dense, sparse.data, k.factors[0], k.factors[1].data, kind(dense).diagonal()):
        array[...] = 7
    assert_values(k.todense(), whole)
    assert_values(kind(sparse) @ [1, 2], [7, 14])


def test_a_product_of_identities_gives_a_copy():
    x = fm.ones(6)
    (KroneckerProduct(fm.sparse.eye(2), fm.sparse.eye(3)) @ x)[0] = 5
    assert_values(x, np.ones(6))


def test_host_data_and_the_functions_of_linalg(device):
    k = KroneckerProduct([[1, 2]], np.array([[1, 2], [3, 4]]).T)
    whole = np.array([[1, 3, 2, 6], [2, 4, 4, 8]])
    assert (k.dtype, str(k.device), k.ndim) == (np.float64, device, 2)
    assert_values(np.array([1, 10]) @ k, [1, 10] @ whole)
    assert_values([1, 10] @ k, [1, 10] @ whole)
    assert_values(fm.linalg.matmul(k, np.ones(4)), whole.sum(1))
    assert_values(fm.linalg.diagonal(k, offset=1), [3, 4])
    assert_values(fm.linalg.trace(k), 5)
    assert fm.linalg.trace(k, dtype=fm.float32).dtype == fm.float32
    assert repr(KroneckerSum(np.eye(2), tridiagonal(3))) == (
        f"<KroneckerSum of shape (6, 6) and dtype float64 on {device}: dense 2x2, sparse 3x3>"
    )


def test_scipys_solvers_take_an_operator():
    k, b = KroneckerSum(tridiagonal(3, "float64"), tridiagonal(2)), sample(6, "float64")
    x, _ = scipy.sparse.linalg.cg(k, b, rtol=1e-12)
    assert_near(k @ x, b, np.float64, roundings=1e4)
    for dtype in ("float64", "complex128"):
        factors = [sample((3, 2), dtype), sample((2, 2), dtype)]
        theirs = scipy.sparse.linalg.aslinearoperator(KroneckerProduct(*factors))
        y = sample((6, 2), "complex128")
        np.testing.assert_allclose(theirs.H @ y, np.kron(*factors).conj().T @ y)


@pytest.mark.parametrize(
    "function", [fm.sum, fm.trace, fm.asarray, fm.linalg.inv, np.sum, lambda k: fm.matmul(k, [1])]
)
def test_a_function_of_arrays_names_the_methods(function):
    with pytest.raises(TypeError, match=r"@ and its own sum\(\).*todense\(\)"):
        function(KroneckerProduct([[1.0]]))


TALL = np.ones((3, 2))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (KroneckerProduct, ValueError, "KroneckerProduct: takes from 1 to 64 factors, not 0"),
        (lambda: KroneckerSum(*[[[1]]] * 65), ValueError, "not 65"),
        (lambda: KroneckerProduct(TALL, [1, 2]), ValueError, r"factor 1 .* shape \(2,\)"),
        (lambda: KroneckerSum(TALL, np.eye(2)), ValueError, "factor 0 must be a square matrix"),
        (lambda: KroneckerSum(*[np.eye(2)] * 63), ValueError, r"a side reaches 2\^63"),
        (lambda: KroneckerProduct([["a"]]), TypeError, "dtype"),
        (lambda: KroneckerProduct(TALL) @ TALL, ValueError, r"matmul: .*\(3, 2\) and \(3, 2\)"),
        (lambda: [1, 2] @ KroneckerProduct(TALL), ValueError, r"\(2,\) and \(3, 2\) do not fit"),
        (lambda: KroneckerProduct(TALL) @ 2, ValueError, "do not fit"),
        (lambda: KroneckerProduct(TALL) @ "x", TypeError, "unsupported operand"),
        (lambda: KroneckerProduct(TALL).sum(2), IndexError, "axis 2 is out of bounds"),
        (lambda: KroneckerProduct(TALL).sum(()), IndexError, "one axis or two"),
        (lambda: KroneckerProduct(TALL).trace(0.5), TypeError, "integer"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.gpu
def test_factors_and_operands_share_a_device():
    on_cpu = fm.eye(2, device="cpu")
    assert str((KroneckerSum(tridiagonal(3), on_cpu) @ np.ones(6)).device) == "cpu"
    for call in (lambda: KroneckerSum(on_cpu, fm.eye(2)), lambda: KroneckerSum(on_cpu) @ fm.eye(2)):
        with pytest.raises(ValueError, match="different devices"):
            call()


@each_kind
def test_pickles_and_copies(kind):
    k = kind(sample((3, 3), "complex64"), tridiagonal(4), fm.sparse.eye(2, dtype="float32")).T
    for again in (pickle.loads(pickle.dumps(k)), copy.deepcopy(k)):
        assert repr(again) == repr(k)
        assert_values(again.todense(), fm.asnumpy(k.todense()))
    restore, (version, state) = k.__reduce__()
    with pytest.raises(pickle.UnpicklingError, match="Upgrade fusemat"):
        restore(version + 1, state)
    with pytest.raises(pickle.UnpicklingError, match="damaged"):
        restore(version, {**state, "factors": ()})


def test_stored_pickles_load():
    stored = (Path(__file__).parent / "data" / "operators-1.pickle").read_bytes()
    product, total = pickle.loads(stored)
    a, b, identity = np.array([[1, 2], [3, 4]]), np.array([[0, 5], [6, 0]]), np.eye(2)
    assert_values(product.todense(), np.kron(a, b))
    assert_values(total.todense(), np.kron(identity, a) + np.kron(b, identity))


@each_kind
def test_threads_may_race_to_use_a_new_operator(kind):
    k, x = kind(tridiagonal(20).toarray(), tridiagonal(5, "float64")), sample(100, "float64")
    with ThreadPoolExecutor(4) as pool:
        for result in pool.map(lambda _: k.T.solve(x @ k), range(8)):
            assert_near(result, x, np.float64, roundings=1e5)
