// Counts one result of any reduction, in one block or shared among several.
#pragma once

#include "algorithms/exact/moments.h"
#include "kernels/api/recount.h"
#include "kernels/cuda/exact/counting.cuh"

// Any terms, as doubles: those of the sum, or those of the products.
template <class Counted> struct AnySource {
  using Layout = Counted;
  static constexpr unsigned EACH = 2, CHUNK = EACH * EXACT_THREADS;
  struct Share {
    raw_term terms[EACH];
    size_t first;
  };

  const reduction &r;
  const group &members;

  __device__ size_t chunks() const { return ceil_div(members.end - members.begin, CHUNK); }

  __device__ Share load(size_t chunk) const {
    Share share = {{}, members.begin + chunk * CHUNK + threadIdx.x};
#pragma unroll
    for (unsigned k = 0; k < EACH; k++)
      if (share.first + k * EXACT_THREADS < members.end)
        share.terms[k] = load_term(&r, term_at(r, members.origin, share.first + k * EXACT_THREADS));
    return share;
  }

  __device__ void add(const Share &share, int *column, Specials &specials) const {
#pragma unroll
    for (unsigned k = 0; k < EACH && share.first + k * EXACT_THREADS < members.end; k++) {
      const raw_term term = share.terms[k];
      const double x = value_of_any(term.x, r.type);
      const double factor = r.first[THE_WEIGHTS] ? value_of_any(term.weight, r.weight_type) : x;
      if (!term_counts(&r, term)) {
        specials.skipped++;
      } else if constexpr (std::is_same_v<Layout, ProductLayout>) {
        specials.seen |= classify_product(double_bits(x), double_bits(factor), ULPSUM_F64);
        Layout::add(column, double_bits(x), double_bits(factor));
      } else {
        specials.seen |= classify(double_bits(factor), ULPSUM_F64);
        Layout::add(column, factor);
      }
    }
  }
};

// One result, of which this block takes one share.
struct Job {
  const reduction &r;
  group terms;
  unsigned share, shares;
  SharedRows rows;
  unsigned *ticket;
  Destination to;
};

struct AnyCounter {
  static __device__ bool is_settled_before(const reduction &r, Destination to, Scratch *scratch) {
    return is_settled<true>(to, r.finish, r.summed.count, r.skips_nan, scratch);
  }

  // The two tables take turns in the same memory.
  template <class Layout> static __device__ int64_t count_rows(const Job &job, Counters<Layout> &counters) {
    __syncthreads();
    counters.clear();
    return sum_chunks(AnySource<Layout>{job.r, job.terms}, job.share, job.shares, counters);
  }

  // Squares and products do not mix. Nothing can be returned from here, so the moments become NaN.
  static __device__ void add_products(ulpsum_moments *moments, Total<ProductLayout> &products, terms kind) {
    for (int i = 0; i < PRODUCT_DIGITS && !(products.seen() & SEEN_NONFINITE); i++)
      moments->digit[i] += products.digit[i];
    carry(product_digits(moments->digit));
    const unsigned spoiled = moments_take(moments, kind) ? 0 : SEEN_NAN;
    moments->seen |= products.seen() | spoiled;
    moments->sum.seen |= spoiled;
    moments->terms = kind;
  }

  static __device__ __noinline__ void finish(const Job &job, int64_t sum_row, int64_t product_row) {
    __shared__ Total<DoubleLayout> sum;
    __shared__ Total<ProductLayout> products;
    __shared__ int64_t spare[SPARE_DIGITS];
    const extent used = sum.read(sum_row);
    products.read(product_row);
    if (threadIdx.x != 0)
      return;
    const formula f = job.r.finish;
    const uint64_t count =
        job.terms.end - job.terms.begin - (has_sum(f.needs) ? sum.extra : products.extra)[SKIPPED_ROW];
    if (job.to.moments && count)
      add_products(job.to.moments, products, f.needs);
    if (job.to.total) {
      sum.add_to(job.to.total, used, count);
      return;
    }
    exact_totals totals = {sum.all(), products.all(), sum.seen(), products.seen(), count};
    if (job.r.grouping.adds_to_results)
      deposit_old_result(&totals, job.to.results, job.terms.origin.result, f.result);
    store_bits(job.to.results, job.terms.origin.result, f.result, round_statistic(totals, f, spare));
  }

  static __device__ void count(const Job &job) {
    __shared__ union {
      Counters<DoubleLayout> of_sum;
      Counters<ProductLayout> of_products;
    } counters;
    const terms kind = job.r.finish.needs;
    int64_t sum_row = has_sum(kind) ? count_rows(job, counters.of_sum) : 0;
    int64_t product_row = has_products(kind) ? count_rows(job, counters.of_products) : 0;
    static_assert(DoubleLayout::ROWS + ProductLayout::ROWS + 2 * EXTRA_ROWS <= MAX_ROWS);
    const SharedRows product_rows = {job.rows.totals + DoubleLayout::ROWS + EXTRA_ROWS};
    if (job.shares > 1)
      product_rows.add(product_row);
    if (!gather_rows<DoubleLayout>(sum_row, job.rows, job.ticket, job.shares))
      return;
    finish(job, sum_row, job.shares > 1 ? product_rows.take<ProductLayout>() : product_row);
  }
};
