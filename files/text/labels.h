// Numbers the labels of a table's rows.
#pragma once

#include "analysis/table.h"

typedef struct {
  void *tree; // of the labels so far
  size_t label_room, key_room;
} labeller;

// The label's number in the table, to which it is added if it is new.
int32_t number_label(labeller *l, table *t, const char *text, size_t length);
void add_key(labeller *l, table *t, int32_t key);
void close_labeller(labeller *l);
