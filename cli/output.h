// Failures and JSON, for all the commands.
#pragma once

#include <jansson.h>

#include "cli/options.h"
#include "report/report.h"

// Gives up on a failure.
void check(ulpsum_status status);

// Gives up unless the two operands pair up.
void need_same_shape(const char *x_name, const table *x, const char *y_name, const table *y);

// JSON has no infinity or NaN, so those are the strings "inf", "-inf" and "nan".
json_t *json_number(double v);

// Prints the value and frees it.
void print_json(json_t *value);
