// Reads text: a table, or an array as a program prints it.
#pragma once

#include "files/collector.h"

void read_text(source *in, collector *to);

// Whether the text starts like [1, 2], array([1., 2.]) or tensor(3.).
bool is_pasted_array(const char *text);

// The two readers. `line` is the number of the next line.
void read_pasted_array(source *in, size_t line, collector *to);
void read_rows(source *in, char newline, size_t line, collector *to);
