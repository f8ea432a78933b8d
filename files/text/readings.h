// The one rule for tables: a reading is chosen only if every other that fits gives the same answer.
#pragma once

#include "files/text/layout.h"

// Leaves the sample and the layout of the chosen reading. If none fits, that is the nearest, so that reading
// on finds the fault. Gives up, showing each reading and its options, if they disagree.
void choose_reading(const source *in, char newline, size_t line, const read_request *request, sample *s,
                    layout *l);
