// Slots in shared memory that keys claim as they come. Frequent keys are the likeliest to come first, and so
// stay out of global memory, where they would queue.
#pragma once

constexpr unsigned NO_KEY = ~0u;

// Whether the slot is now this key's.
__device__ inline bool claims(unsigned *tag, unsigned key) {
  unsigned owner = *(volatile unsigned *)tag;
  if (owner == NO_KEY)
    owner = atomicCAS(tag, NO_KEY, key);
  return owner == key || owner == NO_KEY;
}
