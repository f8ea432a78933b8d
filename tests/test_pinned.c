// Each method's bits on fixed inputs. Users rely on them between releases and between machines, so
// a failure here is a break of that promise, not a table to update.
#include "analysis/datasets.h"
#include "tests/support/harness.h"

enum { N = 1000003 };
static double data[N];

static void bits_are_as_released(void **state) {
  device *on = device_under_test(state);
  // By type, then by method from exact to shuffle.
  static const double pinned[][ULPSUM_ATOMIC] = {
      {0x1.15cp-6, -0x1.0e6fp+4, 0x1.2p-1, -0x1.3f45b8p-3, 0x1.15c04p-6, 0x1p-3, -0x1.8p-2},
      {0x1.b4p-3, 0x1.6d9p+5, 0x1.08p+4, 0x1.637e1p+1, 0x1.b3ffcp-3, -0x1p+1, -0x1.8p+2},
      {0x1.b34d52p-3, 0x1.1ae278p+7, -0x1.cp+2, 0x1.ea36p-3, 0x1.b34ep-3, -0x1.8p+2, -0x1.9p+3},
      {0x1.4600e1d9f1ff1p-31, -0x1.af3a019f1ep+4, -0x1.2p+0, 0x1.8a92cad9db418p-3, 0x1.4600e8p-31, 0x1p-2,
       -0x1.8p-3}};
  EACH_TYPE(type) {
    dataset_fill((dataset){ILL, type == ULPSUM_F64 ? 1e27 : 1e11, 1}, type, N, 0, N, data);
    for (ulpsum_method m = ULPSUM_EXACT; m < ULPSUM_ATOMIC; m++)
      expect_result(on, (task){.x = data, .n = N, .type = type, .options.method = m},
                    pinned[type - ULPSUM_F16][m], "pinned");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {ON_BOTH(bits_are_as_released)};
  return RUN_TESTS(tests);
}
