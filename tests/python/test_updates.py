"""Updates written as plain expressions cost what those in place do, and mean the same."""

import random

import numpy as np
import pytest

import fusemat as fm
from support import assert_close, assert_same, count, pair, read, sample

# The kernels, and the new v. The old one is dead by the time that they run.
SUMS = {
    "momentum": (1, lambda v, a, b: 0.9 * v + 0.01 * (a @ b)),
    "the product first": (1, lambda v, a, b: a @ b - v * 0.5),
    "descent": (1, lambda v, a, b: v - 0.1 * (a @ b) / 128),
    "negations": (1, lambda v, a, b: -v + -(a @ b)),
    "two products": (2, lambda v, a, b: 0.9 * v + a @ b - b.T @ a),
    "a scaled difference": (2, lambda v, a, b: 0.9 * v + 0.01 * (a @ b - b.T @ a) / 128),
    "no addend": (2, lambda v, a, b: 3 * (a @ b + b @ a)),
    "a lone quotient": (2, lambda v, a, b: (a @ b) / 49),
    "an addend that is a factor": (2, lambda v, a, b: v + v.T @ b),
    "an addend that is held": (2, lambda v, a, b: 0.9 * a + v @ b),
    "a broadcast addend": (2, lambda v, a, b: v[0] + a @ b),
    "an addend that a map makes": (2, lambda v, a, b: abs(abs(v) + a @ b)),
}


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize("name", SUMS)
def test_sums_of_products(name, dtype):
    hosts = [sample((9, 9), dtype, seed) for seed in range(3)]
    held = list(map(fm.asarray, hosts))
    expected, update = SUMS[name]
    kernels, result = count("kernels", lambda: update(held.pop(0), *held))
    assert_close(result, update(*hosts), roundings=16, scale=30)
    assert kernels == expected


def test_the_old_values_are_read_before_a_product_overwrites_them():
    (v, velocity), (a, x) = pair((9, 9), "float64"), pair((9, 9), "float64", seed=1)
    earlier = velocity.T * 2
    velocity = velocity + x @ x
    earlier = earlier + velocity
    assert_close(earlier, v.T * 2 + v + a @ a, roundings=16, scale=30)


def random_updates(xp, seed, side, dtype):
    """Linear expressions, rebound or in place, among arrays that are held, aliased or dropped."""
    choose = random.Random(seed)
    live = [xp.asarray(sample((side, side), dtype, i) / side) for i in range(5)]

    sums = []

    def operand():
        x = choose.choice(live)
        return x.T if choose.random() < 0.15 else x

    def term(depth):
        forms = {
            operand: 3,
            lambda: operand() @ operand(): 3,
            lambda: choose.choice([0.5, -0.75, 1.25, 0]) * term(depth - 1): 2 * depth,
            lambda: term(depth - 1) / 3: depth / 2,
            lambda: -term(depth - 1): depth / 2,
            lambda: term(depth - 1) + term(depth - 1): 2 * depth,
            lambda: term(depth - 1) - term(depth - 1): depth,
            lambda: abs(term(depth - 1)) - operand().sum(axis=0) / side: depth / 2,
        }
        return choose.choices(list(forms), list(forms.values()))[0]()

    for _ in range(10):
        i, action = choose.randrange(len(live)), choose.randrange(9)
        if action < 3:
            live[i] = choose.choice([1, 0.5]) * live[i] + term(1)
        elif action == 3:
            live[i] = term(3)
        elif action == 4:
            live[i] -= term(1)
        elif action == 5:
            live[i] *= 0.5
        elif action == 6:
            live[i][...] = term(2) * 1
        elif action == 7:
            live[i][: side // 2] += term(1)[-(side // 2) :] * 1
        else:
            live[i] = operand() @ operand()
        if choose.random() < 0.1 and xp is fm:
            fm.flush()
        if choose.random() < 0.1:
            sums.append(float(live[i].sum()))
    return choose.sample(live, 3), sums


def check_random_updates(seed, side, dtype):
    (results, sums), (arrays, totals) = (random_updates(xp, seed, side, dtype) for xp in (fm, np))
    roundings = 1e4 if dtype == "float64" else 300
    for result, expected in zip(results, arrays, strict=True):
        scale = max(1 / side, np.abs(expected).max())
        assert_close(result, expected, roundings, scale, label=seed)
    assert sums == pytest.approx(totals, rel=1e-3, abs=1e-3), seed


# The larger arrays are those that a fused step overwrites, and whose products are submitted early.
@pytest.mark.parametrize(("side", "programs"), [(4, 600), (408, 8)])
def test_random_updates(side, programs, device):
    for seed in range(programs if device == "cpu" else 8):
        check_random_updates(seed, side, "float64")


# On Hopper these products take in the maps that follow them.
@pytest.mark.parametrize("seed", range(24))
def test_random_updates_in_float32(seed):
    check_random_updates(seed, 768, "float32")


LARGE = {
    "a map": lambda x, y: x * 3 + y,
    "two results": lambda x, y: (x + y, x - y),
    "a transposed input": lambda x, y: y + x.T,
    "both ways round": lambda x, y: x + x.T,
    "a reversed input": lambda x, y: x[::-1] + y,
    "a broadcast row": lambda x, y: x - x[0],
    "another dtype": lambda x, y: x.astype("float32") + 1,
    "a row's own maximum": lambda x, y: x - x.max(axis=1, keepdims=True),
    "a column's own maximum": lambda x, y: x - x.max(axis=0),
    "a result and its sum": lambda x, y: (x + y, (x + y).sum(axis=0)),
    "a later reader": lambda x, y: (x + 1, (x + 1)[::-1] * x),
}


@pytest.mark.parametrize("name", LARGE)
def test_a_large_input_that_dies_is_overwritten_only_when_that_is_safe(name):
    hosts = [sample((520, 520), "int32", seed) for seed in range(2)]
    results, expected = LARGE[name](*map(fm.asarray, hosts)), LARGE[name](*hosts)
    if not isinstance(expected, tuple):
        results, expected = [results], [expected]
    for result, values in zip(results, expected, strict=True):
        assert_same(result, values)


def test_a_view_keeps_the_old_values_alive():
    host, x = pair((520, 520), "int32")
    row = x[3]
    x = x + 1
    assert read(x)[3].tolist() == (read(row) + 1).tolist() == (host[3] + 1).tolist()
