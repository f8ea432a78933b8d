"""The values of gradients in PyTorch, on input that is hard for them."""

import math
from fractions import Fraction

import numpy as np
import pytest
import ulpsum

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")


def test_gradients_that_are_sums_are_exact(place):
    hostile = torch.tensor([1e30, 1.0, -1e30], device=place)
    one, table = (
        torch.ones(1, device=place, requires_grad=True),
        torch.ones(2, device=place, requires_grad=True),
    )
    zeros = torch.zeros(3, dtype=torch.int64, device=place)
    for leaf, result in [
        (one, ulpsum.vecdot(one, torch.ones(3, 1, device=place))),
        (one, ulpsum.sum(torch.ones(3, 1, device=place), 1, weights=one)),
        (one, ulpsum.index_add(torch.zeros(3, device=place), torch.arange(3, device=place), one)),
        (one, ulpsum.cumsum(torch.cat([one, zeros[:2]]))),
        (table, ulpsum.torch.index_select(table, 0, zeros)),
    ]:
        assert torch.autograd.grad(result, leaf, hostile)[0][0] == 1


def test_gradients_at_awkward_values():
    def gradient(f, values, dtype=torch.float32):
        x = torch.tensor(values, dtype=dtype, requires_grad=True)
        return torch.autograd.grad(f(x).nansum(), x)[0].tolist()

    offset = [2.0**23, 2.0**23, 2.0**23 + 1]
    want = [float(2 * (Fraction(v) - sum(map(Fraction, offset)) / 3) / 3) for v in offset]
    assert gradient(ulpsum.var, offset) == pytest.approx(want, rel=1e-6)
    assert gradient(ulpsum.norm, [3e37, 4e37]) == pytest.approx([0.6, 0.8])
    assert gradient(ulpsum.norm, [0, 0]) == gradient(ulpsum.std, [2, 2]) == [0, 0]
    assert gradient(ulpsum.nanmean, [1, math.nan, 3], torch.bfloat16) == [0.5, 0, 0.5]
    assert gradient(lambda x: ulpsum.var(x, where=[True, False, True]), [1, math.inf, 3]) == [-1, 0, 1]
    assert gradient(lambda x: ulpsum.mean(x, weights=[1, 3]), [5, 6]) == [0.25, 0.75]
    assert gradient(lambda x: ulpsum.mean(x, by=[0, 2, 2]), [5, 6, 7]) == [1, 0.5, 0.5]


def true_gradient_of_var(values, window):
    gradient = [Fraction(0)] * len(values)
    for first in range(len(values) - window + 1):
        part = [Fraction(value) for value in values[first : first + window]]
        for place, value in enumerate(part, first):
            gradient[place] += 2 * (value - sum(part) / window) / window
    return [float(slope) for slope in gradient]


@pytest.mark.parametrize(
    "values", [[1.7e9 + d * 1e-6 for d in (1, 2, 5, 3, 9, 4, 4)], [0.3, 0.1 + 0.2, 0.3, 0.3]]
)
def test_gradients_of_values_that_differ_in_their_last_bits(values):
    x = torch.tensor(values, dtype=torch.float64)
    for f, window in [(ulpsum.var, len(values)), (lambda x: ulpsum.var(x, window=3)[2:].sum(), 3)]:
        want = true_gradient_of_var(values, window)
        for derivative in (torch.func.jacrev, torch.func.jacfwd):
            assert derivative(f)(x).tolist() == pytest.approx(want, rel=1e-9, abs=0)


def test_a_nan_spoils_the_gradient_only_if_its_result_is_used():
    x = torch.tensor([math.nan, 1, 2, 4], requires_grad=True)
    for results, used, want in [
        (ulpsum.var(x, window=2), slice(2, 4), [0, -0.5, -0.5, 1]),
        (ulpsum.var(x, by=[0, 1, 2, 2], ddof=1), slice(2, 3), [0, 0, -2, 2]),
        (ulpsum.mean(x, window=2, weights=x), slice(0, 0), [0, 0, 0, 0]),
    ]:
        assert torch.autograd.grad(results[used].sum(), x, retain_graph=True)[0].tolist() == want
        assert torch.autograd.grad(results.sum(), x)[0][:2].isnan().all()
    tiny = torch.tensor([3e-9, 4e-9], requires_grad=True)
    assert torch.autograd.grad(ulpsum.norm(tiny, dtype=torch.half), tiny)[0].tolist() == pytest.approx(
        [0.6, 0.8]
    )


def test_no_list_drops_a_gradient():
    x = torch.tensor([1.0, 2], requires_grad=True)
    for total in (
        ulpsum.sum([x[0] ** 2, x[1] ** 2]),
        ulpsum.sum(v**2 for v in x),
        ulpsum.norm({0: x}.values()) ** 2,
    ):
        assert torch.autograd.grad(total, x)[0].tolist() == pytest.approx([2, 4])
    assert torch.func.grad(lambda x: ulpsum.mean([x[0], x[1]]))(x).tolist() == [0.5, 0.5]
    for call in (
        lambda: ulpsum.sum([1.0, x[0]]),
        lambda: ulpsum.sum([[x[0]]]),
        lambda: ulpsum.Accumulator([x[0]]),
    ):
        with pytest.raises(ValueError, match="needs a gradient"):
            call()


def test_weights_are_read_as_carefully_with_a_gradient():
    x = torch.ones(2, requires_grad=True)
    assert ulpsum.sum(x, weights=np.array([1.0, 5])[::-1]) == 6
    for weights, cause in [(np.ma.array([1.0, 5], mask=[0, 1]), "mask"), ([2**53 + 1, 1], "not exactly")]:
        with pytest.raises((TypeError, ValueError), match=cause):
            ulpsum.sum(x, weights=weights)


def test_a_sum_holds_on_to_neither_its_values_nor_its_result():
    x = torch.ones(3, requires_grad=True)
    doubled = 2 * x
    total = ulpsum.mean(doubled)
    doubled += 1
    total *= 3
    assert torch.autograd.grad(total, x)[0].tolist() == [2, 2, 2]
