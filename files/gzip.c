// A gzip stream of one member or several, through zlib.
#include <string.h>
#include <zlib.h>

#include "algorithms/portable.h"
#include "files/source.h"

typedef struct {
  source packed;
  z_stream stream;
  bool in_member;
} gzip_state;

static size_t pull(void *state, char *to, size_t room) {
  gzip_state *g = state;
  source *packed = &g->packed;
  z_stream *z = &g->stream;
  z->next_out = (Bytef *)to;
  z->avail_out = (uInt)MIN(room, SOURCE_BYTES);
  while (z->next_out == (Bytef *)to) {
    if (!unread_bytes(packed))
      refill(packed);
    if (!unread_bytes(packed) && !g->in_member)
      break;
    z->next_in = (Bytef *)packed->at;
    z->avail_in = (uInt)unread_bytes(packed);
    const int status = inflate(z, Z_NO_FLUSH);
    packed->at = (char *)z->next_in;
    if (status != Z_OK && status != Z_STREAM_END)
      give_up("%s: the gzip data is damaged: %s", packed->name, z->msg ? z->msg : "it is cut short");
    g->in_member = status == Z_OK;
    if (!g->in_member)
      inflateReset(z);
  }
  return (size_t)((char *)z->next_out - to);
}

static void finish(void *state) {
  gzip_state *g = state;
  inflateEnd(&g->stream);
  close_source(&g->packed);
  free(g);
}

void unpack_gzip(source *in) {
  enum { GZIP_WRAPPER = 16 };
  gzip_state *g = checked(calloc(1, sizeof *g));
  g->packed = *in;
  if (inflateInit2(&g->stream, MAX_WBITS + GZIP_WRAPPER) != Z_OK)
    give_up("out of memory");
  open_decoded(in, in->name, (decoder){pull, finish, g});
}
