// Watches raw bytes for Fortran's sequential unformatted records, which have no signature: each has its
// length in 4 bytes before and after it. Bytes that are all such records are not raw floats.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// In one byte order. All zeros is the start.
typedef struct {
  size_t marker_at; // the offset of the next marker
  unsigned char marker[4];
  uint32_t length; // of the open record
  bool is_open, is_broken;
} record_chain;

typedef struct {
  record_chain chains[2];
  size_t seen;
} record_watch;

void watch_records(record_watch *w, const char *bytes, size_t count);
bool saw_only_records(const record_watch *w);
