// How the exact kernels get at their values: in place if they lie together, or else a bufferful at a time.
#include "kernels/cpu/exact.h"

enum { GATHERED = 2048, MIN_RUN = 512 };

static void gather(void *to, const char *from, ptrdiff_t stride, size_t n, ulpsum_type type) {
  WITH_TYPE(type, for (size_t i = 0; i < n; i++)
                      store_bits(to, i, TYPE, load_bits(from + (ptrdiff_t)i * stride, 0, TYPE)));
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
      gather((char *)buffer + held * bytes, x, inner.stride, n, in->type);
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
  const ptrdiff_t bytes = (ptrdiff_t)type_bytes(in->type), strides[2] = {in->x_stride, in->y_stride};
  uint64_t buffers[2][GATHERED];
  for (size_t n; begin < end; begin += n) {
    n = strides[0] == bytes && strides[1] == bytes ? end - begin : MIN(end - begin, GATHERED);
    const char *factor[2] = {(const char *)in->x + (ptrdiff_t)begin * strides[0],
                             (const char *)in->y + (ptrdiff_t)begin * strides[1]};
    for (int f = 0; f < 2; f++)
      if (strides[f] != bytes) {
        gather(buffers[f], factor[f], strides[f], n, in->type);
        factor[f] = (const char *)buffers[f];
      }
    ulps_kernels()->dot(total, factor[0], factor[1], n, in->type);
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
