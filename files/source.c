#include "files/source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "algorithms/portable.h"
#include "analysis/clock.h"

static source blank_source(const char *name, size_t capacity) {
  source in = {.name = name, .descriptor = -1, .size = SIZE_MAX, .capacity = capacity};
  in.at = in.end = in.buffer = resize(NULL, capacity + 1, 1);
  in.opened = wall_seconds();
  return in;
}

void open_file(source *in, const char *path) {
  const bool standard = !strcmp(path, "-");
  *in = blank_source(standard ? "standard input" : path, SOURCE_BYTES);
  in->descriptor = standard ? STDIN_FILENO : open(path, O_RDONLY);
  in->owns_descriptor = !standard;
  struct stat facts;
  if (in->descriptor < 0 || fstat(in->descriptor, &facts))
    give_up("%s: %s", in->name, strerror(errno));
  if (S_ISREG(facts.st_mode) && facts.st_size && lseek(in->descriptor, 0, SEEK_CUR) == 0)
    in->size = (size_t)facts.st_size;
  refill(in);
}

void open_part(source *in, const char *name, const source *file, size_t start, size_t size) {
  *in = blank_source(name, SOURCE_BYTES);
  in->descriptor = file->descriptor;
  in->start = file->start + start;
  in->size = size;
  refill(in);
}

void open_decoded(source *in, const char *name, decoder decoded) {
  *in = blank_source(name, SOURCE_BYTES);
  in->decoded = decoded;
  refill(in);
}

void open_text(source *in, const char *name, const char *text, size_t length) {
  *in = blank_source(name, length);
  in->end = mempcpy(in->buffer, text, length);
  *in->end = 0;
  in->at_end = true;
}

void close_source(source *in) {
  if (in->shown > 0)
    fputs("\r\033[K", stderr);
  if (in->decoded.close)
    in->decoded.close(in->decoded.state);
  if (in->owns_descriptor)
    close(in->descriptor);
  free(in->buffer);
}

bool starts_with(const source *in, const char *bytes, size_t length) {
  return unread_bytes(in) >= length && !memcmp(in->at, bytes, length);
}

void count_progress(source *in, size_t bytes) {
  in->taken += bytes;
  const double now = wall_seconds();
  if (now - in->opened < 1 || now - in->shown < 0.2 || in->decoded.pull || !isatty(STDERR_FILENO) ||
      isatty(in->descriptor))
    return;
  in->shown = now;
  fprintf(stderr, "\r\033[K%.1f GB read", 1e-9 * (double)in->taken);
  if (in->size != SIZE_MAX)
    fprintf(stderr, ", %.0f%%", 100 * (double)in->taken / (double)in->size);
  fputc('\r', stderr); // so that a message would write over it
}

static size_t pull(const source *in, char *to, size_t room) {
  if (in->decoded.pull)
    return in->decoded.pull(in->decoded.state, to, room);
  const ssize_t got = in->size == SIZE_MAX ? read(in->descriptor, to, room)
                                           : pread(in->descriptor, to, MIN(room, in->size - in->taken),
                                                   (off_t)(in->start + in->taken));
  if (got < 0)
    give_up("%s: %s", in->name, strerror(errno));
  return (size_t)got;
}

void refill(source *in) {
  const size_t unread = unread_bytes(in);
  in->at = memmove(in->buffer, in->at, unread);
  in->end = in->buffer + unread;
  while (!in->at_end && unread_bytes(in) < in->capacity) {
    const size_t got = pull(in, in->end, in->capacity - unread_bytes(in));
    in->end += got;
    in->at_end = got == 0;
    count_progress(in, got);
  }
  *in->end = 0;
}

void read_further(source *in) {
  const size_t read = (size_t)(in->at - in->buffer), held = (size_t)(in->end - in->buffer);
  in->capacity *= 2;
  in->buffer = resize(in->buffer, in->capacity + 1, 1);
  in->at = in->buffer + read;
  in->end = in->buffer + held;
  refill(in);
}

void make_regular(source *in) {
  if (in->size != SIZE_MAX)
    return;
  FILE *copy = tmpfile();
  size_t size = 0;
  for (; copy && !ferror(copy) && unread_bytes(in); refill(in)) {
    size += fwrite(in->at, 1, unread_bytes(in), copy);
    in->at = in->end;
  }
  const source file = {.descriptor = copy ? dup(fileno(copy)) : -1};
  if (!copy || file.descriptor < 0 || ferror(copy) || fclose(copy))
    give_up("%s: cannot copy it to a temporary file: %s", in->name, strerror(errno));
  close_source(in);
  open_part(in, in->name, &file, 0, size);
  in->owns_descriptor = true;
}

excerpt excerpt_of(const char *text, size_t length) {
  excerpt e = {{0}};
  size_t kept = MIN(length, sizeof e.text - 4);
  while (kept < length && kept && (text[kept] & 0xc0) == 0x80) // not inside a UTF-8 character
    kept--;
  for (size_t i = 0; i < kept; i++)
    e.text[i] = (unsigned char)text[i] < ' ' || text[i] == 0x7f ? '?' : text[i];
  if (kept < length)
    memcpy(e.text + kept, "...", 4);
  return e;
}
