#include "files/arrays/records.h"

#include "algorithms/formats.h"

enum { MARKER_BYTES = 4 };

static void take_marker(record_chain *c, bool swapped) {
  const uint32_t raw = (uint32_t)load_bits(c->marker, 0, ULPSUM_F32);
  const uint32_t word = swapped ? __builtin_bswap32(raw) : raw;
  const uint32_t length = word >> 31 ? 0 - word : word; // a minus sign says that the record is continued
  // Zeros would pass for empty records.
  c->is_broken = c->is_open ? length != c->length : !length && !c->marker_at;
  c->is_open = !c->is_open;
  c->length = length;
  c->marker_at += MARKER_BYTES + (c->is_open ? (size_t)length : 0);
}

static void follow(record_chain *c, bool swapped, const char *bytes, size_t begin, size_t end) {
  while (!c->is_broken && c->marker_at < end) {
    for (size_t at = MAX(c->marker_at, begin); at < MIN(c->marker_at + MARKER_BYTES, end); at++)
      c->marker[at - c->marker_at] = (unsigned char)bytes[at - begin];
    if (c->marker_at + MARKER_BYTES > end)
      return;
    take_marker(c, swapped);
  }
}

void watch_records(record_watch *w, const char *bytes, size_t count) {
  for (size_t order = 0; order < LENGTH(w->chains); order++)
    follow(&w->chains[order], order, bytes, w->seen, w->seen + count);
  w->seen += count;
}

bool saw_only_records(const record_watch *w) {
  for (const record_chain *c = w->chains; c < w->chains + LENGTH(w->chains); c++)
    if (w->seen && !c->is_broken && !c->is_open && c->marker_at == w->seen)
      return true;
  return false;
}
