// Helpers for the C tests: assertions, seeded random numbers and allocation.

#ifndef SUPPORT_H
#define SUPPORT_H

#include <bitvox.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                    \
    do {                                                                    \
        if (!(condition)) {                                                 \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
            exit(EXIT_FAILURE);                                             \
        }                                                                   \
    } while (0)

#define OK(call) CHECK((call) == BITVOX_STATUS_OK)
#define FAILS(call, status, words) CHECK((call) == BITVOX_STATUS_##status && strstr(bitvox_last_error(), words))

// Returns a random number from 0 to `end` - 1. The sequence is the same in every run.
static inline size_t random_below(size_t end) {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (size_t)(state >> 33) % end;
}

// Allocates zeroed memory of exactly the given size, so that the address sanitiser sees any overrun.
static inline void *zeros(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    CHECK(memory);
    return memory;
}

#endif
