"""Kronecker operators: solutions, determinants and eigenvalues."""

import re

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given, strategies as st
from PIL import Image

import fusemat as fm
from fusemat.linalg import KroneckerProduct, KroneckerSum, LinAlgError
from kronecker_operators import FLOATING, KINDS, assert_near, operators, tridiagonal, whole_matrix
from strategies import arrays, shapes
from support import ROOT, assert_values, run_python, sample

each_kind = pytest.mark.parametrize("kind", KINDS)


def hermitian(host):
    return host + host.conj().T


def dominant(host):
    """Well conditioned, and so are its sums and products with others."""
    return host / (2 * np.abs(host).sum(1).max(initial=1)) + np.eye(len(host))


@each_kind
@given(data=st.data())
def test_solutions(kind, data):
    symmetry = data.draw(st.sampled_from([hermitian, np.asarray]))
    k, whole, _ = data.draw(operators(kind, True, lambda host: dominant(symmetry(host))))
    others = data.draw(shapes(max_dims=2, max_side=3))
    b = data.draw(arrays([k.dtype.name] * 4 + FLOATING, (*others[:-1], len(whole), *others[-1:])))
    solved = np.linalg.inv(whole) @ b.host
    assert_near(fm.linalg.solve(k, b.array), solved, np.result_type(k.dtype, b.host), 200)


@each_kind
@given(data=st.data())
def test_determinants(kind, data):
    symmetry = data.draw(st.sampled_from([hermitian, np.asarray]))
    k, whole, magnitudes = data.draw(
        operators(kind, True, lambda host: symmetry(host + sample(host.shape, host.dtype)))
    )
    sign, logarithm = np.linalg.slogdet(whole)
    result = fm.linalg.slogdet(k)
    # A change E in the matrix moves the logarithm by trace(inverse @ E). The work is in double
    # precision, and its result is rounded once.
    moved = np.linalg.norm(np.linalg.inv(whole)) * np.linalg.norm(magnitudes) + abs(logarithm)
    real = np.finfo(k.dtype)
    moved *= np.finfo(float).eps / real.eps
    assert_near(result.sign, sign, k.dtype, 16, scale=1 + moved)
    assert_near(result.logabsdet, logarithm, real.dtype, 16, scale=abs(logarithm) + moved)


@each_kind
@given(data=st.data())
def test_eigenvalues_belong_to_the_columns_of_a_product(kind, data):
    k, whole, _ = data.draw(operators(kind, True, hermitian))
    values, vectors = fm.linalg.eigh(k)
    assert type(vectors) is KroneckerProduct
    assert_near(fm.linalg.eigvalsh(k), np.linalg.eigvalsh(whole), np.finfo(k.dtype).dtype, 100)
    columns = vectors.todense()
    assert_near(vectors.conj().T @ columns, np.eye(len(whole)), k.dtype, 100)
    assert_near(columns * values, whole @ fm.asnumpy(columns), k.dtype, 200)


def test_the_order_of_eigenvalues():
    a, b = np.diag([2.0, 1]), np.diag([30.0, 10, 20])
    assert_values(KroneckerProduct(a, b).eigh().eigenvalues, [10, 20, 30, 20, 40, 60])
    assert_values(KroneckerSum(a, b).eigh().eigenvalues, [11, 12, 21, 22, 31, 32])


UPWIND, CONVECTION = (-1, 1, 0), (-1.6, 2, -0.4)


@pytest.mark.parametrize(
    "bands", [(UPWIND, UPWIND), (UPWIND, (-1, 2, -1)), (CONVECTION, CONVECTION), ((-3, 1, 3),) * 2]
)
def test_a_sum_of_factors_that_are_defective_or_far_from_normal(bands):
    factors = [
        tridiagonal(order, "float64", own) for order, own in zip((30, 24), bands, strict=True)
    ]
    k, whole = KroneckerSum(*factors), scipy.sparse.kronsum(*factors).toarray()
    b = sample((720, 2), "float64") * [1, 1e-12]
    x = fm.asnumpy(k.solve(b))
    assert (np.abs(whole @ x - b).max(0) < 1e-13 * np.abs(x).max(0)).all()
    assert np.allclose([float(part) for part in k.slogdet()], np.linalg.slogdet(whole))


def test_a_sum_that_cannot_be_solved_accurately_says_so():
    jordan = np.eye(8, k=1) + 0.01 * np.eye(8)
    with pytest.raises(LinAlgError, match="too far from normal"):
        KroneckerSum(*[jordan] * 3).solve(np.ones(512))


def test_a_singular_sum_whose_eigenvalues_hide_it_is_refused():
    with pytest.raises(LinAlgError, match="singular"):
        KroneckerSum([[3, 9], [-1, -3]], [[0]]).solve([1, 2])


def test_a_large_element_hides_no_asymmetry():
    factor = np.array([[1e8, 0, 0], [0, 1, 5], [0, 0, 2]], "float32")
    assert_near(KroneckerSum(factor).solve(np.float32([0, 6, 2])), [0, 1, 1], np.float32)


@pytest.mark.parametrize(
    ("kind", "dtype", "exponents", "of_b"),
    [
        (KroneckerProduct, "float32", (-80, -80), -100),
        (KroneckerProduct, "complex64", (100, 100, -100), 0),
        (KroneckerProduct, "float32", (-135,), -100),
        (KroneckerProduct, "float64", (-600, -600, 700), 0),
        (KroneckerSum, "float64", (0, 0), -1030),
    ],
)
def test_a_solution_that_is_in_range_is_found(kind, dtype, exponents, of_b):
    factor, b = np.array([[3.0, 1], [2, 5]]), np.arange(1.0, 2 ** len(exponents) + 1)
    k = kind(*(np.ldexp(factor, exponent).astype(dtype) for exponent in exponents))
    x = fm.asnumpy(k.solve(np.ldexp(b, of_b).astype(dtype))).real.astype(float)
    expected = np.linalg.solve(whole_matrix(kind, [factor] * len(exponents)), b)
    np.testing.assert_allclose(np.ldexp(x, sum(exponents) - of_b), expected, atol=1e-5)


def test_nan_spreads_through_its_own_right_hand_side():
    b = np.ones((9, 2))
    b[0, 0] = np.nan
    x = fm.asnumpy(KroneckerSum(*[tridiagonal(3, bands=CONVECTION)] * 2).solve(b))
    assert np.isnan(x).all(0).tolist() == np.isnan(x).any(0).tolist() == [True, False]


def neumann(order):
    matrix = tridiagonal(order).toarray()
    matrix[0, 0] = matrix[-1, -1] = 1
    return matrix


@pytest.mark.parametrize(
    ("kind", "factors"),
    [
        (KroneckerProduct, [np.eye(2), np.ones((3, 3))]),
        (KroneckerProduct, [sample((2, 3)), sample((3, 2))]),
        (KroneckerSum, [neumann(50), neumann(7)]),
        (KroneckerSum, [sample((4, 4)), -sample((4, 4)).T]),
        (KroneckerSum, [np.zeros((2, 2))]),
    ],
)
def test_singular_operators(kind, factors):
    k = kind(*factors)
    for _ in range(2):
        with pytest.raises(LinAlgError, match="solve: Singular matrix"):
            k.solve(np.ones(k.shape[0]))
    assert [float(part) for part in k.slogdet()] == [0, -np.inf]


@each_kind
def test_a_factor_is_factorised_once(kind):
    t = tridiagonal(9)
    k, b = kind(t, t), fm.ones(81, fm.float32)
    with fm.explain() as first:
        k.solve(b)
    with fm.explain() as second:
        x = k.solve(b)
    methods = ": LU", ": Hermitian eigenvalues"
    assert [sum(map(str(text).count, methods)) for text in (first, second)] == [1, 0]
    with fm.explain() as third:
        float(k.slogdet().sign)
    assert sum(map(str(third).count, methods)) == 1
    expected = np.linalg.solve(whole_matrix(kind, [t.toarray()] * 2), np.ones(81))
    assert_near(x, expected, np.float32)
    assert_near(k.solve(np.ones(81)), expected, np.float64, roundings=1000)


def test_the_determinant_of_an_operator_far_larger_than_memory():
    sign, logarithm = KroneckerProduct([[-2.0]], *[np.diag([-1.0, 1, 1])] * 37).slogdet()
    assert (float(sign), float(logarithm)) == (1, pytest.approx(3**37 * np.log(2)))
    sign, _ = KroneckerProduct(*[np.diag([1j, 1, 1])] * 39).slogdet()
    assert complex(sign) == pytest.approx(1j ** (39 * 3**38 % 4))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: KroneckerProduct(np.ones((2, 3))).solve([1, 2]), LinAlgError, r"square.*\(2, 3\)"),
        (lambda: KroneckerProduct(np.ones((2, 3))).slogdet(), LinAlgError, "slogdet: needs a sq"),
        (lambda: KroneckerProduct([[1, 2]], [[1], [2]]).eigh(), LinAlgError, "not Hermitian"),
        (lambda: KroneckerSum([[1]], [[1, 2], [0, 1]]).eigh(), LinAlgError, "eigh: factor 1, "),
        (lambda: KroneckerSum([[np.nan]]).eigh(), LinAlgError, "eigh: "),
        (lambda: KroneckerSum([[np.nan]]).solve([1]), LinAlgError, "solve: "),
        (lambda: KroneckerSum(np.eye(2)).solve([1, 2, 3]), ValueError, "solve: .* do not fit"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_the_poisson_example_meets_its_known_solution_and_draws_it(tmp_path):
    process = run_python(ROOT / "examples" / "poisson.py", "--points", 15, cwd=tmp_path)
    assert process.returncode == 0, process.stderr
    errors = re.findall(r"^(?:CG|operator).* (\S+)$", process.stdout, re.MULTILINE)
    assert len(errors) == 3
    assert len(set(errors)) == 1
    assert 1e-3 < float(errors[0]) < 0.1
    with Image.open(tmp_path / "poisson.png") as picture:
        assert np.asarray(picture).std() > 20
