// The exact dot product: the exact sum's kernel, fed with products.
#include "algorithms/products.h"
#include "kernels/cuda/calls.cuh"
#include "kernels/cuda/exact.cuh"

namespace {

// For the 106 bits of a product of doubles.
struct ProductLayout {
  static constexpr int WIDTH = 16, ROWS = 263, LEAST = DOT_LEAST, PIECE_BITS = 16;

  static __device__ void add(int *column, product p) {
    const unsigned place = p.exponent - LEAST;
    int *counter = column + place / WIDTH * WARP;
    const int128 shifted = (int128)((uint128)p.mantissa << place % WIDTH);
#pragma unroll
    for (int k = 0; k < 7; k++)
      atomicAdd(counter + k * WARP, (int)(shifted >> k * WIDTH) & 0xffff);
    atomicAdd(counter + 7 * WARP, (int)(shifted >> 7 * WIDTH));
  }
};

// A product of f16 values is exact in a float, and one of bf16 or f32 values in a double.
template <ulpsum_type T> struct ProductSource {
  using Layout = std::conditional_t<T == ULPSUM_F64, ProductLayout,
                                    LayoutFor<T == ULPSUM_F16 ? ULPSUM_F32 : ULPSUM_F64>>;
  using Wide = Pack<T, 16 / sizeof(Bits<T>)>;
  static constexpr unsigned PACKED = 16 / sizeof(Bits<T>), CHUNK = EXACT_THREADS * PACKED;
  struct Share {
    Wide x, y;
  };

  const Bits<T> *x, *y;
  ptrdiff_t x_stride, y_stride; // in values
  size_t n;

  __host__ __device__ size_t chunks() const { return ceil_div(n, CHUNK); }

  __device__ Share load(size_t chunk) const {
    const size_t first = chunk * CHUNK;
    if (first + CHUNK <= n && x_stride == 1 && y_stride == 1 && Wide::is_aligned(x) && Wide::is_aligned(y))
      return {Wide::load(x + first + threadIdx.x * PACKED), Wide::load(y + first + threadIdx.x * PACKED)};
    const auto factors = [&](const Bits<T> *from, ptrdiff_t stride, uint64_t padding) {
      return Wide::gather([&](int k) {
        const size_t i = first + k * EXACT_THREADS + threadIdx.x;
        return i < n ? from[(ptrdiff_t)i * stride] : (Bits<T>)padding;
      });
    };
    return {factors(x, x_stride, sign_bit(T)), factors(y, y_stride, 0)};
  }

  static __device__ void add(const Share &share, int *column, Specials &specials) {
    Wide signs;
#pragma unroll
    for (int w = 0; w < Wide::WORDS; w++)
      signs.word[w] = share.x.word[w] ^ share.y.word[w];
    specials.note_signs(signs);
    const bool nonfinite = share.x.has_nonfinite() | share.y.has_nonfinite();
#pragma unroll
    for (int k = 0; k < PACKED; k++) {
      if constexpr (T == ULPSUM_F64)
        Layout::add(column, multiply(share.x.bits(k), share.y.bits(k), T));
      else if constexpr (T == ULPSUM_F16)
        Layout::add(column, share.x[k] * share.y[k]);
      else
        Layout::add(column, (double)share.x[k] * share.y[k]);
    }
    if (nonfinite) {
#pragma unroll
      for (int k = 0; k < PACKED; k++)
        specials.seen |= classify_product(share.x.bits(k), share.y.bits(k), T);
    }
  }
};

template <ulpsum_type T>
ulpsum_status launch_dot(const Call &call, ptrdiff_t x_stride, const void *y, ptrdiff_t y_stride) {
  constexpr ptrdiff_t BYTES = sizeof(Bits<T>);
  if (x_stride % BYTES || y_stride % BYTES)
    return ULPSUM_MISALIGNED;
  const ProductSource<T> source = {(const Bits<T> *)call.x, (const Bits<T> *)y, x_stride / BYTES,
                                   y_stride / BYTES, call.n};
  return launch_exact(call, source, {call.n, 1, call.result, call.plan.result, nullptr});
}

} // namespace

ulpsum_status ulpsum_cuda_dot_strided(const void *x, ptrdiff_t x_stride, const void *y, ptrdiff_t y_stride,
                                      size_t n, ulpsum_type type, const ulpsum_options *options, void *result,
                                      ulpsum_workspace *workspace, ulpsum_stream stream) {
  Call call = {x, n, type, {}, result, workspace, stream};
  ulpsum_status status = check_exact_call(call, options);
  if (!status && n)
    status = check_pointer(y, type_bytes(type));
  if (status)
    return status;
  WITH_TYPE(type, return launch_dot<TYPE>(call, x_stride, y, y_stride));
}

ulpsum_status ulpsum_cuda_dot(const void *x, const void *y, size_t n, ulpsum_type type,
                              const ulpsum_options *options, void *result, ulpsum_workspace *workspace,
                              ulpsum_stream stream) {
  const ptrdiff_t stride = (ptrdiff_t)type_bytes(type);
  return ulpsum_cuda_dot_strided(x, stride, y, stride, n, type, options, result, workspace, stream);
}
