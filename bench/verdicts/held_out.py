"""Kinds of pair that were written after diff's rules had been chosen. Do not tune the rules on these."""

import numpy as np
from setting import Array, Corpus, Pair, Setting, blocked, layer_norm, loop, neighbours, product, softmax

KINDS = Corpus()
correct, bug = KINDS.correct.append, KINDS.bugs.append


def attention(s: Setting) -> tuple[Array, Array]:
    """The scores, before scaling, and the values."""
    keys = min(s.length, 512)
    return s.normal(s.rows, 64, scale=1) @ s.normal(64, keys, scale=1), s.normal(keys, 64)


def taps(x: Array, w: Array) -> list[Array]:
    """The terms of a convolution along the rows."""
    return [w[k] * x[:, k : x.shape[1] - len(w) + 1 + k] for k in range(len(w))]


def rms_norm(x: Array) -> Array:
    return x / np.sqrt((x * x).mean(-1, keepdims=True))


@correct
def dot_products_backwards(s: Setting) -> Pair:
    x, y = s.normal(), s.normal(scale=1)
    return np.einsum("ij,ij->i", x, y), loop((x * y)[:, ::-1])


@correct
def sums_of_sorted_values(s: Setting) -> Pair:
    x = s.store(s.scale * np.exp(s.normal(scale=1)))
    return x.sum(1), loop(np.sort(x))


@correct
def products_near_one(s: Setting) -> Pair:
    x = s.store(1 + s.normal(scale=0.02))
    return np.cumprod(x, 1)[:, -1], np.exp(np.log(x).sum(1))


@correct
def gram_matrix_in_slices(s: Setting) -> Pair:
    x = s.normal()
    return x @ x.T / s.length, product(x, x.T, 64) / s.length


@correct
def attention_normalised_last(s: Setting) -> Pair:
    scores, values = attention(s)
    e = np.exp((scores - scores.max(1, keepdims=True)) / 8)
    return s.store(softmax(scores / 8)) @ values, product(s.store(e), values) / loop(e)[:, None]


@correct
def log_sum_exp_online(s: Setting) -> Pair:
    x = s.normal(scale=3)
    return np.logaddexp.reduce(x, 1), x.max(1) + np.log(np.exp(x - x.max(1, keepdims=True)).sum(1))


@correct
def rms_norm_by_reciprocal(s: Setting) -> Pair:
    x, gain = s.normal(), s.positive(s.length)
    return rms_norm(x) * gain, s.store(x * (blocked(x * x) / s.length)[:, None] ** -0.5) * gain


@correct
def convolution_by_transform(s: Setting) -> Pair:
    x, w = s.normal(), s.normal(9, scale=0.3)
    spectrum = np.fft.rfft(x) * np.fft.rfft(w[::-1], s.length)
    return sum(taps(x, w)), np.fft.irfft(spectrum, s.length)[:, 8:]


@correct
def deviation_by_welford(s: Setting) -> Pair:
    x = s.store(s.normal(s.length, s.rows) + 10 * s.scale)
    mean, squares = np.zeros((2, s.rows), s.work)
    for count, row in enumerate(x, 1):
        step = row - mean
        mean += step / count
        squares += step * (row - mean)
    return x.std(0), np.sqrt(squares / s.length)


@correct
def positive_scan_in_blocks(s: Setting) -> Pair:
    x = s.positive(s.rows, s.length // 10, 10)
    inner = np.cumsum(x, 2)
    before = np.cumsum(inner[..., -1], 1) - inner[..., -1]
    return np.cumsum(x.reshape(s.rows, -1), 1), (inner + before[..., None]).reshape(s.rows, -1)


@correct
def laplacian_fused(s: Setting) -> Pair:
    u = s.positive()
    return sum(side - u for side in neighbours(u)), sum(neighbours(u.astype(s.wide))) - 4 * u


@correct
def least_squares_by_qr(s: Setting) -> Pair:
    a, b = s.normal(s.length, 20, scale=1), s.normal(s.length, s.rows)
    q, r = np.linalg.qr(a)
    return np.linalg.solve(a.T @ a, a.T @ b), np.linalg.solve(r, q.T @ b)


@correct
def polynomial_by_powers(s: Setting) -> Pair:
    x, c = s.store(s.positive() / s.scale), s.normal(8)
    return np.polyval(c, x), sum(c[7 - k] * x**k for k in range(8))


@correct
def gradient_over_micro_batches(s: Setting) -> Pair:
    x, upstream = s.normal(s.length, 40), s.normal(s.length, 24, scale=0.1)
    return x.T @ upstream, sum(s.store(x[k::4].T @ upstream[k::4]) for k in range(4))


@correct
def one_norm_of_everything(s: Setting) -> Pair:
    x = s.normal()
    return np.linalg.norm(x), np.linalg.norm(s.store(np.linalg.norm(x, axis=1)))


@bug
def attention_scaled_by_the_wrong_width(s: Setting) -> Pair:
    scores, values = attention(s)
    return softmax(scores / 8) @ values, product(softmax(scores / 72**0.5), values)


@bug
def causal_mask_off_by_one(s: Setting) -> Pair:
    scores, values = attention(s)
    masks = (np.tri(scores.shape[0], scores.shape[1], k, dtype=bool) for k in (0, 1))
    right, wrong = (softmax(np.where(mask, scores / 8, -np.inf)) @ values for mask in masks)
    return right, wrong


@bug
def convolution_not_flipped(s: Setting) -> Pair:
    x, w = s.normal(), s.normal(9, scale=0.3)
    return sum(taps(x, w)), sum(taps(x, w[::-1]))


@bug
def convolution_with_a_tap_doubled(s: Setting) -> Pair:
    terms = taps(s.normal(), s.normal(9, scale=0.3))
    return sum(terms), sum(terms[::-1]) + terms[4]


@bug
def dot_products_shifted(s: Setting) -> Pair:
    x, y = s.normal(), s.normal(scale=1)
    return (x * y).sum(1), loop(x * np.roll(y, 1, 1))


@bug
def means_over_the_padded_length(s: Setting) -> Pair:
    x = s.positive()
    return x.mean(1), loop(x) / (s.length // 64 * 64 + 64)


@bug
def deviation_over_n_minus_one(s: Setting) -> Pair:
    x = s.normal(s.length, s.rows)
    return x.std(0), x.std(0, ddof=1)


@bug
def rms_norm_that_centres(s: Setting) -> Pair:
    x = s.normal()
    return rms_norm(x), layer_norm(x, epsilon=0)


@bug
def last_row_left_at_zero(s: Setting) -> Pair:
    a, b = s.normal(), s.weights(s.length, 70)
    wrong = product(a, b)
    wrong[-1] = 0
    return a @ b, wrong


@bug
def one_update_lost_in_a_scatter(s: Setting) -> Pair:
    x, keys = s.positive(4 * s.length), s.rng.integers(0, s.length, 4 * s.length)
    return np.bincount(keys, x, s.length), np.bincount(keys[1:], x[1:], s.length)


@bug
def one_sign_flipped(s: Setting) -> Pair:
    x = s.normal()
    wrong = x * (1 / np.sqrt(loop(x * x) / s.length))[:, None]
    wrong.flat[s.rng.integers(wrong.size)] *= -1
    return rms_norm(x), wrong


@bug
def two_neighbours_swapped(s: Setting) -> Pair:
    x = s.normal()
    wrong = loop(x)
    wrong[:2] = wrong[1::-1].copy()
    return x.sum(1), wrong


@bug
def carry_lost_between_scan_blocks(s: Setting) -> Pair:
    x = s.normal()
    wrong = np.cumsum(x, 1)
    wrong[:, 32:] -= x[:, 31:32]
    return np.cumsum(x.astype(s.wide), 1), wrong


@bug
def stencil_updated_in_place(s: Setting) -> Pair:
    u = s.positive()
    right, wrong = sum(neighbours(u)) / 4, u.copy()
    for parity in (0, 1):
        wrong[parity::2] = np.asarray(sum(neighbours(wrong)))[parity::2] / 4
    return right, wrong


@bug
def solve_with_the_transpose(s: Setting) -> Pair:
    n = min(s.length, 100)
    a, b = s.store(s.weights(n, n) + 4 * np.eye(n)), s.normal(n)
    return np.linalg.solve(a, b), np.linalg.solve(a.T, b)


@bug
def kelvin_offset_rounded(s: Setting) -> Pair:
    x = s.normal(scale=10)
    return x + 273.15, x + 273


@bug
def trapezoids_with_full_ends(s: Setting) -> Pair:
    x = s.positive()
    return x.sum(1) - (x[:, 0] + x[:, -1]) / 2, loop(x)
