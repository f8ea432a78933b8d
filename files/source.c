#include "files/source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "algorithms/portable.h"
#include "analysis/clock.h"

void open_source(source *in, const char *path) {
  const bool standard = !strcmp(path, "-");
  *in = (source){.name = standard ? "standard input" : path,
                 .descriptor = standard ? STDIN_FILENO : open(path, O_RDONLY),
                 .opened = wall_seconds()};
  struct stat facts;
  if (in->descriptor < 0 || fstat(in->descriptor, &facts))
    give_up("%s: %s", in->name, strerror(errno));
  const bool whole_file = S_ISREG(facts.st_mode) && facts.st_size && lseek(in->descriptor, 0, SEEK_CUR) == 0;
  in->size = whole_file ? (size_t)facts.st_size : SIZE_MAX;
  in->at = in->end = in->buffer = resize(NULL, SOURCE_BYTES + 1, 1);
  refill(in);
}

void close_source(source *in) {
  if (in->shown > 0)
    fputs("\r\033[K", stderr);
  if (in->descriptor != STDIN_FILENO)
    close(in->descriptor);
  free(in->buffer);
}

void count_progress(source *in, size_t bytes) {
  in->taken += bytes;
  const double now = wall_seconds();
  if (now - in->opened < 1 || now - in->shown < 0.2 || !isatty(STDERR_FILENO) || isatty(in->descriptor))
    return;
  in->shown = now;
  fprintf(stderr, "\r\033[K%.1f GB read", 1e-9 * (double)in->taken);
  if (in->size != SIZE_MAX)
    fprintf(stderr, ", %.0f%%", 100 * (double)in->taken / (double)in->size);
  fputc('\r', stderr); // so that a message would write over it
}

void refill(source *in) {
  const size_t unread = (size_t)(in->end - in->at);
  in->at = memmove(in->buffer, in->at, unread);
  in->end = in->buffer + unread;
  while (!in->at_end && in->end < in->buffer + SOURCE_BYTES) {
    const ssize_t got = read(in->descriptor, in->end, (size_t)(in->buffer + SOURCE_BYTES - in->end));
    if (got < 0)
      give_up("%s: %s", in->name, strerror(errno));
    in->end += got;
    in->at_end = got == 0;
    count_progress(in, (size_t)got);
  }
  *in->end = 0;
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
