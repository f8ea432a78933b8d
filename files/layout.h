// Works out where a text's values start, and which columns hold them.
#pragma once

#include "files/read.h"
#include "files/sample.h"

typedef struct {
  size_t first_line; // of the values
  size_t width;      // of a row of values
  bool whole;        // every cell is wanted, whatever the rows' lengths
  bool *wanted;      // otherwise, for each column
  bool *blank;       // for each column that is left out only because the sample has nothing in it
  size_t wanted_count;
  bool all;     // columns were asked for
  char **names; // of the wanted columns, or null
} layout;

// Gives up if it is not clear which column is meant.
layout find_layout(const source *in, const sample *s, const read_request *request);
