// Places in an array, in words. Rows and columns count from 1; an index in brackets counts from 0.
#pragma once

#include "analysis/diff/region.h"
#include "report/words.h"

// Its number, and its name if it has one.
phrase column_in_words(const table *t, size_t column);

phrase place_in_words(const table *t, size_t flat);

// "in the last column", "at every 32nd value" and the like, or "scattered". Precondition: it is not empty.
phrase region_in_words(const region *r, const table *t);
