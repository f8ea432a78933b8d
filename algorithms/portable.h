// What lets one header serve C on the host and C++ on the device.
#pragma once

#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || __FINITE_MATH_ONLY__
#error "ulpsum cannot be built with -ffast-math: it deletes the compensation"
#endif
#if defined(__FLT_EVAL_METHOD__) && __FLT_EVAL_METHOD__ == 2
#error "ulpsum needs arithmetic without excess precision"
#endif

#ifdef __CUDACC__
#define INLINE static __host__ __device__ __forceinline__
#define UNROLL _Pragma("unroll")
#else
#define INLINE static inline __attribute__((always_inline))
#ifdef __clang__
#define UNROLL
#else
#define UNROLL _Pragma("GCC unroll 32")
#endif
#endif

// A precondition, checked in the builds that `make sanitize` tests.
#if defined(ULPSUM_CHECKS) && !defined(__CUDA_ARCH__)
#define REQUIRE(condition) assert(condition)
#else
#define REQUIRE(condition) ((void)0)
#endif

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)
#define FOR_ISA(name) PASTE(name##_, ISA) // in a file that is compiled once per instruction set

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

INLINE int leading_zeros(uint64_t v) {
  REQUIRE(v != 0);
#ifdef __CUDA_ARCH__
  return __clzll((long long)v);
#else
  return __builtin_clzll(v);
#endif
}

INLINE int ceil_log2(uint64_t v) { return v <= 1 ? 0 : 64 - leading_zeros(v - 1); }
INLINE size_t ceil_div(size_t a, size_t b) { return a / b + (a % b != 0); }
