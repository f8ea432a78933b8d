// The parts of ulpsum diff.
#pragma once

#include "cli/output.h"
#include "files/stored.h"

enum { SIDE_A, SIDE_B, REFERENCE, OPERANDS };

// In arrays.c. Precondition: `count` is 2, or 3 with the reference.
// Call settle_order() before reading the tables' shapes.
void settle_order(stored_array *arrays, int count);
comparison compare_stored(stored_array *arrays, int count, diff_options options);

// The table with its axes in the order that the user knows.
table as_saved(const stored_array *s);

// In archives.c.
model compare_archives(opened_file *files, int count, const read_request *request, diff_options options);

// In json.c.
json_t *comparison_json(const comparison *c, const table *a);
json_t *model_json(const model *m);
