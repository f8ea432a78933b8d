// Recognises a sum that dropped or doubled the values at one end of the array.
#pragma once

#include "analysis/table.h"

typedef enum { NO_SLIP, DROPPED_TAIL, DROPPED_HEAD, DOUBLED_TAIL, DOUBLED_HEAD } slip_kind;

// `error` is the result minus the true sum, and may be off by `tolerance`. Sets *count to how many values.
slip_kind find_slip(const table *values, double error, double tolerance, size_t *count);
