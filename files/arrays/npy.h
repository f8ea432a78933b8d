// The header of NumPy's .npy format, versions 1 to 3.
#pragma once

#include <stdio.h>

#include "files/arrays/header.h"
#include "files/source.h"

#define NPY_MAGIC "\x93NUMPY"

// Leaves `in` at the first value. Gives up on a header that is damaged or that the file's size belies.
array_header read_npy_header(source *in);

// For a row of n values. bf16 is written as NumPy writes it: two raw bytes.
void write_npy_header(FILE *out, ulpsum_type type, size_t n);
