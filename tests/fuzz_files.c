// libFuzzer's target for the file readers: any bytes must end in values or in a message.
#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "files/read.h"
#include "files/source.h"

static jmp_buf refused;

void give_up(const char *format, ...) { (void)format, longjmp(refused, 1); }
void remark(const char *format, ...) { (void)format; }

// Giving up ends a real run, so the readers free nothing then. Here that is made up for by recording
// every block and freeing what is left, and by closing the files that were opened.
enum { MAX_BLOCKS = 1 << 16 };
static const volatile void *blocks[MAX_BLOCKS];
static size_t block_count;
static _Thread_local bool recording;

static void note_malloc(const volatile void *block, size_t size) {
  if ((void)size, recording && block_count < MAX_BLOCKS)
    blocks[block_count++] = block;
}

static void note_free(const volatile void *block) {
  for (size_t i = recording ? block_count : 0; i--;)
    if (blocks[i] == block) {
      blocks[i] = blocks[--block_count];
      return;
    }
}

// NOLINTNEXTLINE(bugprone-reserved-identifier)
int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t),
                                              void (*)(const volatile void *));

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static int file;
  if (!file) {
    file = memfd_create("input", 0);
    dup2(file, STDIN_FILENO);
    setenv("TZ", "UTC", 1); // libzip's dates would have the C library allocate for the time zone
    tzset();
    __sanitizer_install_malloc_and_free_hooks(note_malloc, note_free);
  }
  if (!size || ftruncate(file, 0) || pwrite(file, bytes + 1, size - 1, 0) < 0 || lseek(file, 0, SEEK_SET))
    return 0;
  const read_request request = {.type = *bytes % 5,
                                .shape = *bytes / 5 % 3,
                                .column = (const char *[]){NULL, "2", "x", "all"}[*bytes / 15 % 4],
                                .keep_printing = *bytes / 60 % 2,
                                .counts_zeros = size % 2,
                                .given.header = size / 2 % 8 < 3 ? size / 2 % 8 : UNSAID,
                                .given.index = size / 16 % 8 < 3 ? size / 16 % 8 : UNSAID,
                                .skip = *bytes / 240};
  const int first_unused = dup(file);
  close(first_unused);
  recording = true;
  if (!setjmp(refused)) {
    table t = read_table("-", &request, NULL);
    size_t n = 1;
    for (int d = 0; d < t.dims; d++)
      n *= t.shape[d];
    if (n != t.n)
      abort();
    free_table(&t);
  }
  recording = false;
  closefrom(first_unused);
  while (block_count)
    free((void *)blocks[--block_count]);
  return 0;
}
