// Numbers as programs and spreadsheets write them, parsed straight to a type with one rounding.
#pragma once

#include "analysis/printing.h"

typedef enum { NUMBER_OK, NOT_A_NUMBER, NUMBER_TOO_LARGE } number_status;

// `decimal` is '.' or ','.
number_status parse_number(const char *text, size_t length, char decimal, ulpsum_type type, uint64_t *bits);
bool is_number(const char *text, size_t length, char decimal);

// In decimal.cpp: whether the whole text is a plain decimal number.
bool parse_plain_double(const char *text, size_t length, char decimal, double *value);
bool parse_plain_float(const char *text, size_t length, char decimal, float *value);
