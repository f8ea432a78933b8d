"""The kinds of pair on which diff's rules were chosen."""

import numpy as np
from setting import Array, Corpus, Pair, Setting, blocked, layer_norm, loop, neighbours, product, softmax

KINDS = Corpus()
correct, bug = KINDS.correct.append, KINDS.bugs.append


@correct
def row_sums_by_loop(s: Setting) -> Pair:
    x = s.normal()
    return x.sum(1), loop(x)


@correct
def positive_sums_in_blocks(s: Setting) -> Pair:
    x = s.positive()
    return loop(x), blocked(x)


@correct
def column_sums_in_a_wider_type(s: Setting) -> Pair:
    x = s.normal(s.length, s.rows)
    return loop(x, 0), x.sum(0, dtype=s.wide)


@correct
def one_long_sum(s: Setting) -> Pair:
    x = s.positive(s.rows * s.length)
    return x.mean(), loop(x) / x.size


@correct
def means_of_a_few_constants(s: Setting) -> Pair:
    x = np.repeat(s.positive(s.rows, 1), min(s.length, 1000), 1)
    return x.mean(1), loop(x) / x.shape[1]


@correct
def product_in_slices(s: Setting) -> Pair:
    a, b = s.normal(), s.weights(s.length, 96)
    return a @ b, product(a, b)


@correct
def flat_product_in_a_wider_type(s: Setting) -> Pair:
    a, b = s.normal(2, 256), s.weights(256, s.length)
    return a @ b, a.astype(s.wide) @ b


@correct
def product_of_unlike_rows_and_columns(s: Setting) -> Pair:
    a = s.store(s.normal() * np.exp(s.normal(s.rows, 1, scale=1)))
    b = s.store(s.weights(s.length, 48) * np.exp(s.normal(48, scale=1)))
    return a @ b, product(a, b)


@correct
def fused_multiply_add(s: Setting) -> Pair:
    x, y, z = s.normal(), s.normal(scale=1), s.normal()
    return s.store(x * y) + z, x.astype(s.wide) * y + z


@correct
def norms(s: Setting) -> Pair:
    x = s.normal()
    return np.linalg.norm(x, axis=1), np.sqrt(loop(s.store(x * x)))


@correct
def variance_in_one_pass(s: Setting) -> Pair:
    x = s.store(s.normal() + s.scale)
    return x.var(1), loop(x * x) / s.length - (loop(x) / s.length) ** 2


@correct
def softmax_unfused(s: Setting) -> Pair:
    x = s.normal(scale=2)
    e = s.store(np.exp(x))
    return softmax(x), e * s.store(1 / loop(e))[:, None]


@correct
def layer_norm_unfused(s: Setting) -> Pair:
    x = s.normal()
    centred = s.store(x - s.store(loop(x) / s.length)[:, None])
    return layer_norm(x), centred / s.store(np.sqrt(loop(centred**2) / s.length + 1e-5))[:, None]


@correct
def scan_by_doubling(s: Setting) -> Pair:
    x = s.normal()
    doubled = x.copy()
    for level in range((s.length - 1).bit_length()):
        doubled[:, 1 << level :] += doubled[:, : -(1 << level)].copy()
    return np.cumsum(x, 1), doubled


@correct
def long_scan_in_a_wider_type(s: Setting) -> Pair:
    x = s.normal(s.rows * s.length)
    return np.cumsum(x), np.cumsum(x, dtype=s.wide)


@correct
def diffusion_reordered(s: Setting) -> Pair:
    a = b = s.normal(s.rows + 8, 100)
    for _ in range(8):
        a = s.store(a + 0.1 * (sum(neighbours(a)) - 4 * a))
        b = s.store(0.6 * b + sum(0.1 * side for side in neighbours(b)))
    return a, b


@correct
def solve_with_rows_swapped(s: Setting) -> Pair:
    n = min(s.length, 200)
    a, b = s.store(s.weights(n, n) + 2 * np.eye(n)), s.normal(n, s.rows)
    return product(np.linalg.inv(a), b), np.linalg.solve(a[::-1], b[::-1])


@correct
def spectrum_of_a_tone(s: Setting) -> Pair:
    x = s.store(s.scale * np.sin(np.arange(s.length) * 0.3) + s.normal() / 100)
    return abs(np.fft.rfft(x)), abs(np.fft.rfft(x[:, ::-1].astype(s.wide)))


def network(s: Setting, x: Array, layers: list[Array], is_fused: bool) -> Array:
    for w in layers:
        x = s.store(np.maximum(x @ w + 0.01, 0) if is_fused else np.maximum(s.store(product(x, w)) + 0.01, 0))
    return x


@correct
def four_layers_unfused(s: Setting) -> Pair:
    x, layers = s.normal(s.rows, 128), [s.weights(128, 128) for _ in range(4)]
    return network(s, x, layers, True), network(s, x, layers, False)


@correct
def scatter_in_another_order(s: Setting) -> Pair:
    x = s.normal(s.rows * s.length)
    keys = np.minimum(s.rng.zipf(1.5, x.size), 200) - 1
    a, b = np.zeros((2, 200), s.work)
    np.add.at(a, keys, x)
    np.add.at(b, keys[::-1], x[::-1])
    return a, b


@bug
def last_term_dropped(s: Setting) -> Pair:
    x = s.normal()
    return x.sum(1), loop(x[:, :-1])


@bug
def positive_term_doubled(s: Setting) -> Pair:
    x = s.positive()
    return x.sum(1), loop(x) + x[:, 0]


@bug
def last_slice_of_a_product_dropped(s: Setting) -> Pair:
    a, b = s.normal(), s.weights(s.length, 96)
    return a @ b, product(a[:, :-8], b[:-8])


@bug
def variance_over_n_minus_one(s: Setting) -> Pair:
    x = s.normal()
    return x.var(1), x.var(1, ddof=1)


@bug
def layer_norm_over_n_minus_one(s: Setting) -> Pair:
    x = s.normal()
    return layer_norm(x), layer_norm(x, ddof=1)


@bug
def layer_norm_with_another_epsilon(s: Setting) -> Pair:
    x = s.normal()
    return layer_norm(x), layer_norm(x, epsilon=1e-4)


@bug
def scale_off_by_eight_percent(s: Setting) -> Pair:
    x = s.normal()
    return x, x * 1.08


@bug
def pi_with_four_digits(s: Setting) -> Pair:
    x = s.positive()
    return np.pi * x, 3.141 * x


@bug
def bias_left_out(s: Setting) -> Pair:
    a, b = s.normal(), s.weights(s.length, 96)
    return a @ b + s.scale / 8, product(a, b)


@bug
def one_value_off_by_a_fifth(s: Setting) -> Pair:
    a, b = s.normal(), s.weights(s.length, 96)
    wrong = product(a, b)
    wrong.flat[s.rng.integers(wrong.size)] *= 1.2
    return a @ b, wrong


@bug
def one_small_probability_doubled(s: Setting) -> Pair:
    right = softmax(s.normal(scale=2))
    wrong = right.copy()
    wrong.flat[s.rng.integers(wrong.size)] *= 2
    return right, wrong


@bug
def edge_not_wrapped(s: Setting) -> Pair:
    u = s.positive()
    sides = neighbours(u)
    right = u + 0.1 * (sum(sides) - 4 * u)
    sides[2][:, 0] = u[:, 0]
    return right, 0.6 * u + 0.1 * sum(sides)


@bug
def weights_transposed(s: Setting) -> Pair:
    x, w = s.normal(s.rows, 64), s.weights(64, 64)
    return x @ w, x @ w.T


@bug
def scan_shifted_by_one(s: Setting) -> Pair:
    x = s.positive()
    return np.cumsum(x, 1), np.cumsum(x, 1) - x


@bug
def softmax_over_one_term_less(s: Setting) -> Pair:
    e = np.exp(s.normal(scale=1))
    return e / e.sum(1, keepdims=True), e / loop(e[:, 1:])[:, None]


@bug
def every_32nd_value_stale(s: Setting) -> Pair:
    old = s.normal()
    new = old + s.normal() / 10
    wrong = new.copy()
    wrong[:, 31::32] = old[:, 31::32]
    return new, wrong


@bug
def gelu_by_a_sigmoid(s: Setting) -> Pair:
    x = s.normal(scale=1)
    return x / (1 + np.exp(-1.702 * x)), x / 2 * (1 + np.tanh(0.7978845608 * (x + 0.044715 * x**3)))


@bug
def one_mean_short_of_a_block(s: Setting) -> Pair:
    x = s.positive(s.rows * s.length)
    return x.mean(), x[:-32].sum() / x.size
