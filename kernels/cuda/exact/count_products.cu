// The counters' kernel, fed with the products of two vectors.
#include "kernels/cuda/exact/counting.cuh"

namespace {

// A product of f16 values is exact in a float, and one of bf16 or f32 values in a double.
template <ulpsum_type T> struct ProductSource {
  using Layout = std::conditional_t<T == ULPSUM_F64, ProductLayout,
                                    LayoutFor<T == ULPSUM_F16 ? ULPSUM_F32 : ULPSUM_F64>>;
  static constexpr bool OF_DOUBLES = T == ULPSUM_F64;
  using Wide = Pack<T, 16 / sizeof(Bits<T>)>;
  static constexpr unsigned PACKED = 16 / sizeof(Bits<T>), CHUNK = EXACT_THREADS * PACKED;
  struct Share {
    Wide x, y;
  };

  const Bits<T> *x, *y;
  ptrdiff_t x_stride, y_stride; // in values
  size_t n;

  static __device__ formula known(formula f) { return dot_formula(f.result); }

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
        Layout::add(column, share.x.bits(k), share.y.bits(k));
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

template <ulpsum_type T> ProductSource<T> source_for(const reduction &r) {
  constexpr ptrdiff_t BYTES = sizeof(Bits<T>);
  const ptrdiff_t *stride = r.summed.loop[0].stride;
  return {(const Bits<T> *)r.first[THE_VALUES], (const Bits<T> *)r.first[THE_WEIGHTS],
          stride[THE_VALUES] / BYTES, stride[THE_WEIGHTS] / BYTES, r.summed.count};
}

} // namespace

ulpsum_status ulps_cuda_count_products(const Call &call, const reduction &r, Destination to) {
  WITH_TYPE(r.type, return launch_counting(call, r, source_for<TYPE>(r), to));
}
