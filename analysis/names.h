// The words that users type for types, methods and sizes, in any letter case.
#pragma once

#include <stdbool.h>

#include "ulpsum.h"

#define TYPE_NAMES "f16, bf16, f32, f64"

// Takes NumPy's and C's names too. ULPSUM_DEFAULT if the text names no type.
ulpsum_type parse_type(const char *text);

bool parse_method(const char *text, ulpsum_method *method);
const char *method_names(void);

// 1000, 1e6, 2^20, or a number with K, M or G for a power of 1024.
bool parse_count(const char *text, size_t *count);
