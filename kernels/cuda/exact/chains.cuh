// Thread layer of the first pass: a thread loads its share of one result's terms, a batch at a time, and
// encloses their totals.
#pragma once

#include "algorithms/exact/running.h"
#include "kernels/api/shift.h"
#include "kernels/cuda/exact/passes.cuh"
#include "kernels/cuda/loads.cuh"

// What a kernel is built for, as in passes.cuh.
enum Flavour { PLAIN, STATISTICS, PAIRS, ANY };

// One load takes a single term, several of one result, or one narrow value each of several results.
enum Loads { SINGLE, ALONG, ACROSS };

// A result's terms lie along one axis, or several; or it is the only result, and they lie side by side; or
// they are the members of a group.
enum Span { ONE_AXIS, NESTED_AXES, WHOLE_ARRAY, MEMBERS };

template <Flavour F, ulpsum_type T, Loads L, Span SPAN = ONE_AXIS> struct Shape {
  static constexpr Flavour FLAVOUR = F;
  static constexpr ulpsum_type TYPE = T;
  static constexpr Loads LOADS = L;
  static constexpr bool LISTED = SPAN == MEMBERS;
  static constexpr bool NESTED = SPAN == NESTED_AXES, PRECISE = T == ULPSUM_F64;
  // Long narrow arrays seldom tie, and can spare no time to look for their smallest value.
  static constexpr bool NOTES_SIZES = SPAN != WHOLE_ARRAY || PRECISE;
  static constexpr int PACKED = L == SINGLE ? 1 : L == ACROSS ? 4 : 16 / sizeof(Bits<T>);
  static constexpr int RESULTS = L == ACROSS ? PACKED : 1; // of a thread
  static constexpr int TERMS = L == ALONG ? PACKED : 1;    // of one result, in a load
  static constexpr int DEPTH = L == SINGLE                         ? (T == ULPSUM_F64 ? 2 : 4)
                               : F == PLAIN && SPAN == WHOLE_ARRAY ? 2
                                                                   : 1;
  static constexpr int IN_FLIGHT = DEPTH * AXES_LOADS / (F == PAIRS || F == ANY ? 2 : 1);
  // A thread's enclosures: a sum for each result, or else the sum, the products and the count of those
  // skipped.
  static constexpr int PARTS = F == PLAIN ? RESULTS : 3;
};

// The way that terms are taken. Each has its own copy of the loop.
// A lean one skips nothing, and does not look at what shifting a value loses.
enum Care { LEAN, CAREFUL };
template <terms K, Care C> struct Mode {
  static constexpr terms KIND = K;
  static constexpr bool IS_LEAN = C == LEAN;
};

template <class S> struct Chain {
  running totals = start_running();
  double shift = 0;
  Value<S::TYPE> padding = -0.0f; // stands for a value that does not count
  uint32_t low = ~0u;             // the least of twice a size, less one, by its leading 32 bits
  uint32_t skipped = 0;
  uint32_t farthest = 0; // the largest of twice a shifted value's size, by its leading 32 bits

  __device__ void note_size(Value<S::TYPE> x) {
    if constexpr (S::TYPE == ULPSUM_F64)
      low = min(low, (uint32_t)((2 * double_bits(x) - 1) >> 32));
    else
      low = min(low, 2 * __float_as_uint(x) - 1);
  }

  __device__ double smallest() const {
    if constexpr (!S::NOTES_SIZES)
      return 0;
    else if constexpr (S::TYPE == ULPSUM_F64)
      return low == ~0u ? INFINITY : bits_double((uint64_t)low << 31);
    else
      return low == ~0u ? INFINITY : __uint_as_float((low + 1) >> 1);
  }

  template <class M> __device__ void take(Value<S::TYPE> x, Value<S::TYPE> weight, bool is_out) {
    x = is_out ? padding : x;
    weight = is_out ? 0 : weight;
    skipped += is_out;
    note_size(x);
    if (has_weights(M::KIND))
      note_size(weight);
    if constexpr (M::IS_LEAN && M::KIND == MOMENTS) {
      const double moved = x - shift;
      farthest = max(farthest, 2 * (uint32_t)__double2hiint(moved));
      totals = add_terms(totals, moved, moved, MOMENTS, S::PRECISE);
    } else {
      totals = take_terms(totals, x, weight, shift, M::KIND, S::PRECISE);
    }
  }

  // Sterbenz: the difference of two values is exact if it is at most half of one.
  __device__ bool has_shifted_exactly() const {
    return shift == 0 || farthest < 2 * (uint32_t)__double2hiint(shift / 2);
  }

  __device__ void end_batch(bool is_first) {
    if constexpr (!S::PRECISE)
      totals = {bank(totals.sum, is_first), bank(totals.products, is_first)};
  }
};

// Steps along the first axis of the terms, in the values and the weights.
struct Cursor {
  const char *at[2];
  ptrdiff_t step[2];

  __device__ Cursor(const reduction &r, position origin, size_t first, size_t terms) {
#pragma unroll
    for (int k = THE_VALUES; k <= THE_WEIGHTS; k++) {
      at[k] = r.first[k] + origin.bytes[k] + (ptrdiff_t)first * r.summed.loop[0].stride[k];
      step[k] = (ptrdiff_t)terms * r.summed.loop[0].stride[k];
    }
  }

  __device__ void move_on() {
    at[THE_VALUES] += step[THE_VALUES];
    at[THE_WEIGHTS] += step[THE_WEIGHTS];
  }
};

// What one load brings in.
template <class S, Loads L = S::LOADS> struct Loaded {
  static constexpr int COUNT = L == SINGLE ? 1 : S::PACKED;
  using Operand = std::conditional_t<L == SINGLE, Bits<S::TYPE>, Pack<S::TYPE, MAX(S::PACKED, 2)>>;
  Operand operands[S::FLAVOUR == PAIRS ? 2 : 1];

  // From term i on, which is at `here` if the terms lie along one axis.
  __device__ void load(const reduction &r, position origin, size_t i, const Cursor &here) {
#pragma unroll
    for (int k = 0; k < (int)LENGTH(operands); k++) {
      const char *at = S::LISTED   ? r.first[k] + member_at(&r, origin, i).bytes[k]
                       : S::NESTED ? r.first[k] + origin.bytes[k] + position_in(r.summed, i).bytes[k]
                                   : here.at[k];
      if constexpr (L == SINGLE)
        operands[k] = *(const Bits<S::TYPE> *)at;
      else
        operands[k] = Operand::load((const Bits<S::TYPE> *)at);
    }
  }

  __device__ Value<S::TYPE> value(int operand, int v) const {
    if constexpr (L == SINGLE)
      return value_of<S::TYPE>(operands[operand]);
    else
      return operands[operand][v];
  }

  template <class M> __device__ void give(Chain<S> (&chains)[S::RESULTS], const reduction &r) const {
#pragma unroll
    for (int v = 0; v < COUNT; v++) {
      const Value<S::TYPE> x = value(0, v);
      const bool is_out = !M::IS_LEAN && r.skips_nan && isnan(x);
      chains[v % S::RESULTS].template take<M>(x, value(LENGTH(operands) - 1, v), is_out);
    }
  }
};

template <Span SPAN> using AnyShape = Shape<ANY, ULPSUM_F64, SINGLE, SPAN>;

template <Span SPAN> struct Loaded<AnyShape<SPAN>, SINGLE> {
  raw_term term;

  __device__ void load(const reduction &r, position origin, size_t i, const Cursor &) {
    term = load_term(&r, SPAN == MEMBERS ? member_at(&r, origin, i) : term_at(r, origin, i));
  }

  template <class M> __device__ void give(Chain<AnyShape<SPAN>> (&chains)[1], const reduction &r) const {
    const double weight = has_weights(M::KIND) ? value_of_any(term.weight, r.weight_type) : 0;
    chains[0].template take<M>(value_of_any(term.x, r.type), weight, !term_counts(&r, term));
  }
};

// Loads first, first + step, ... below end.
template <class Index> struct Turns {
  Index first, step, end;
  Index first_member; // of the whole group, if there is one
};

template <class S, class M, class Index>
__device__ void take_loads(Chain<S> (&chains)[S::RESULTS], const reduction &r, position origin,
                           Turns<Index> mine) {
  const unsigned step = mine.step, batch = S::IN_FLIGHT * step;
  Cursor here(r, origin, (size_t)mine.first * S::TERMS, (size_t)step * S::TERMS);
  for (Index i = mine.first; i < mine.end; i += batch) {
    const unsigned left = MIN(mine.end - i, batch);
    Loaded<S> loaded[S::IN_FLIGHT];
#pragma unroll
    for (unsigned k = 0; k < S::IN_FLIGHT; k++) {
      if (k * step < left)
        loaded[k].load(r, origin, (size_t)(i + k * step) * S::TERMS, here);
      here.move_on();
    }
#pragma unroll
    for (unsigned k = 0; k < S::IN_FLIGHT; k++) {
      if (k * step >= left)
        break;
      loaded[k].template give<M>(chains, r);
    }
#pragma unroll
    for (int v = 0; v < S::RESULTS; v++)
      chains[v].end_batch(i == mine.first);
    if constexpr (std::is_same_v<Index, unsigned>) // a short result has one batch
      break;
  }
}

// A row need not begin or end where a wide load does. The terms outside the loads are taken one by one.
template <class S, class M>
__device__ void take_ragged_row(Chain<S> (&chains)[1], const reduction &r, position origin,
                                Turns<size_t> mine) {
  const size_t n = r.summed.count;
  const unsigned head =
      -(uintptr_t)(r.first[THE_VALUES] + origin.bytes[THE_VALUES]) % 16 / sizeof(Bits<S::TYPE>);
  const size_t loads = (n - head) / S::TERMS, edges = n - loads * S::TERMS;
  take_loads<S, M, size_t>(chains, r, advance(origin, &r.summed.loop[0], head),
                           {mine.first, mine.step, MIN(mine.end, loads)});
#pragma unroll 1
  for (size_t k = mine.first; mine.first < mine.step && k < edges; k += mine.step) {
    Loaded<S, SINGLE> one;
    const size_t i = k < head ? k : k + loads * S::TERMS;
    one.load(r, origin, i, Cursor(r, origin, i, 0));
    one.template give<M>(chains, r);
    chains[0].end_batch(false);
  }
}

template <class S, class M, class Index>
__device__ void take_share(Chain<S> (&chains)[S::RESULTS], const reduction &r, position origin,
                           Turns<Index> mine) {
  if constexpr (S::LOADS == ALONG && !S::NESTED && std::is_same_v<Index, size_t>)
    take_ragged_row<S, M>(chains, r, origin, mine);
  else
    take_loads<S, M>(chains, r, origin, mine);
}

static __device__ __noinline__ double probe_for_shift(const reduction &r, position origin, double closeness) {
  double candidate;
  return find_shift(&r, origin, closeness, &candidate);
}

// Less its first value, a row cancels by a factor of its length at most, which a short one can bear. A
// precise chain has bits enough without a shift, unless the values are close.
template <class S, class Index>
__device__ double choose_shift(const reduction &r, position origin, Index first_member) {
  constexpr size_t SHORT_ROW = 4096;
  constexpr double CLOSENESS = S::PRECISE ? 0x1p-8 : 0x1p-3;
  if constexpr (S::LISTED) {
    const raw_term term = load_term(&r, member_at(&r, origin, first_member));
    const double first = value_of_any(term.x, r.type);
    return term_counts(&r, term) && isfinite(first) ? first : 0;
  }
  if (S::FLAVOUR == ANY || (std::is_same_v<Index, size_t> && r.summed.count > SHORT_ROW))
    return probe_for_shift(r, origin, CLOSENESS);
  const auto value = [&](size_t i) {
    return value_of<S::TYPE>(*(const Bits<S::TYPE> *)Cursor(r, origin, i, 0).at[THE_VALUES]);
  };
  const double first = value(0);
  const bool is_far = S::PRECISE && fabs(value(r.summed.count - 1) - first) > CLOSENESS * fabs(first);
  return isfinite(first) && !is_far ? first : 0;
}

template <class S, class Index>
__device__ void take_moments(Chain<S> (&chains)[1], const reduction &r, position origin, Turns<Index> mine,
                             size_t most) {
  Chain<S> &chain = chains[0];
  chain.shift = choose_shift<S, Index>(r, origin, mine.first_member);
  chain.padding = (Value<S::TYPE>)chain.shift;
  chain.note_size(chain.padding);
  const bool is_lean = S::FLAVOUR != ANY && !r.skips_nan;
  if (is_lean)
    take_share<S, Mode<MOMENTS, LEAN>>(chains, r, origin, mine);
  if (!is_lean || (S::PRECISE && !chain.has_shifted_exactly())) {
    chain.totals = start_running();
    take_share<S, Mode<MOMENTS, CAREFUL>>(chains, r, origin, mine);
  }
  chain.totals = sized_by_squares(chain.totals, (double)most, S::PRECISE);
}

template <class S, class Index>
__device__ void take_in_mode(Chain<S> (&chains)[S::RESULTS], const reduction &r, position origin,
                             Turns<Index> mine, size_t most) {
  const terms kind = r.finish.needs;
  const bool is_lean = !S::NOTES_SIZES && !r.skips_nan; // where instructions are scarcest
  if constexpr (S::FLAVOUR == PLAIN)
    take_share<S, Mode<VALUES, LEAN>>(chains, r, origin, mine);
  if constexpr (S::FLAVOUR == PAIRS || S::FLAVOUR == ANY) {
    if (kind == PRODUCTS && is_lean)
      take_share<S, Mode<PRODUCTS, LEAN>>(chains, r, origin, mine);
    else if (kind == PRODUCTS)
      take_share<S, Mode<PRODUCTS, CAREFUL>>(chains, r, origin, mine);
    else if (kind == WEIGHTED)
      take_share<S, Mode<WEIGHTED, CAREFUL>>(chains, r, origin, mine);
  }
  if constexpr (S::FLAVOUR == STATISTICS || S::FLAVOUR == ANY) {
    if (kind == VALUES)
      take_share<S, Mode<VALUES, CAREFUL>>(chains, r, origin, mine);
    else if (kind == SQUARES && is_lean)
      take_share<S, Mode<SQUARES, LEAN>>(chains, r, origin, mine);
    else if (kind == SQUARES)
      take_share<S, Mode<SQUARES, CAREFUL>>(chains, r, origin, mine);
    else if (kind == MOMENTS)
      take_moments<S>(chains, r, origin, mine, most);
  }
}
