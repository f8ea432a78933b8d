// How the exact kernels get at their values: in place if they lie together, or else a bufferful at a time.
#include "kernels/cpu/exact.h"
#include "kernels/cpu/prefetch.h"

enum { GATHERED = 2048, GATHERED_PAIRS = GATHERED / 2, MIN_RUN = 512 };

INLINE void gather(void *to, const char *from, ptrdiff_t stride, size_t n, ulpsum_type t) {
  enum { AT_ONCE = 8, FETCH = STREAMS * CACHE_LINE };
  const bool reads_every_line = n >= GATHERED_PAIRS && stride > 0 && stride <= CACHE_LINE;
  // This piece cannot tell how long the array is, so it is taken to be far.
  const route way = route_for(SIZE_MAX);
  const char *fetched = from;
  size_t i = 0;
  for (; i + AT_ONCE <= n; i += AT_ONCE) {
    for (; reads_every_line && fetched < from; fetched += FETCH)
      prefetch_blocks(fetched, FETCH, way);
    UNROLL
    for (size_t k = 0; k < AT_ONCE; k++, from += stride)
      store_bits(to, i + k, t, load_bits(from, 0, t));
  }
  for (; i < n; i++, from += stride)
    store_bits(to, i, t, load_bits(from, 0, t));
}

void ulps_gather(void *to, const char *from, ptrdiff_t stride, size_t n, ulpsum_type type) {
  WITH_TYPE(type, gather(to, from, stride, n, TYPE));
}

static void add_contiguous(tally *total, const operands *in, size_t begin, size_t end) {
  ulps_kernels()->exact(total, offset_by(in->x, begin, in->type), end - begin, in->type);
}

static void add_strided(tally *total, const operands *in, size_t begin, size_t end) {
  const axis inner = in->steps->loop[0];
  const size_t bytes = type_bytes(in->type);
  uint64_t buffer[GATHERED];
  size_t held = 0;
  while (begin < end) {
    const char *x = (const char *)in->x + locate(in->steps, begin, 0).bytes;
    size_t n = MIN(end - begin, inner.length - begin % inner.length);
    if (inner.stride == (ptrdiff_t)bytes && n >= MIN_RUN) {
      ulps_kernels()->exact(total, x, n, in->type);
    } else {
      n = MIN(n, GATHERED - held);
      ulps_gather((char *)buffer + held * bytes, x, inner.stride, n, in->type);
      held += n;
    }
    begin += n;
    if (held == GATHERED || begin == end) {
      ulps_kernels()->exact(total, buffer, held, in->type);
      held = 0;
    }
  }
}

static void add_products(tally *total, const operands *in, size_t begin, size_t end) {
  const ptrdiff_t bytes = (ptrdiff_t)type_bytes(in->type);
  uint64_t buffers[2][GATHERED_PAIRS];
  for (size_t n; begin < end; begin += n) {
    n = in->x_stride == bytes && in->y_stride == bytes ? end - begin : MIN(end - begin, GATHERED_PAIRS);
    const char *x = (const char *)in->x + (ptrdiff_t)begin * in->x_stride;
    const char *y = (const char *)in->y + (ptrdiff_t)begin * in->y_stride;
    ulps_kernels()->dot(total, together(buffers[0], x, in->x_stride, n, in->type),
                        together(buffers[1], y, in->y_stride, n, in->type), n, in->type);
  }
}

operands ulps_contiguous(const void *x, size_t n, ulpsum_type type) {
  return (operands){.add = add_contiguous, .n = n, .type = type, .x = x};
}

operands ulps_strided(const void *first, const walk *steps, ulpsum_type type) {
  return (operands){.add = is_contiguous(steps, type) ? add_contiguous : add_strided,
                    .n = steps->count,
                    .type = type,
                    .x = first,
                    .steps = steps};
}

operands ulps_products(const void *x, ptrdiff_t x_stride, const void *y, ptrdiff_t y_stride, size_t n,
                       ulpsum_type type) {
  return (operands){add_products, n, type, x, y, NULL, x_stride, y_stride};
}
