/* What generated C stands on: types, faults, integers and the count of steps.
 *
 * Each rt_ function, here and in the files that follow, has a twin in runtime.py, with the same faults
 * and the same charges in the same order. Nothing is freed: the steps bound all that a run allocates. */
#define _POSIX_C_SOURCE 200809L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#ifdef __GNUC__
#define MAYBE_UNUSED __attribute__((unused))
#define INTERNAL static MAYBE_UNUSED
#define RUNTIME static __attribute__((unused, noinline))
#define FINAL static __attribute__((noreturn, unused, noinline))
#else
#define MAYBE_UNUSED
#define INTERNAL static
#define RUNTIME static
#define FINAL static
#endif

#define RUN_STEPS 4000000
#define ARRAY_BYTES (1 << 20)
#define FAULT_STATUS 70

/* Unsigned arithmetic wraps, and every compiler for Linux converts it back as two's complement. */
#define ADD(a, b) ((Int)((uint64_t)(a) + (uint64_t)(b)))
#define SUBTRACT(a, b) ((Int)((uint64_t)(a) - (uint64_t)(b)))
#define MULTIPLY(a, b) ((Int)((uint64_t)(a) * (uint64_t)(b)))

typedef int64_t Int;

/* A table of strings is a C array of these: one that holds their number, then one for each. */
typedef struct {
    void *items;
    Int length, room;
    int width;    /* 1 in a byte array, 8 in a list */
    int in_place; /* whether += extends it, or replaces it */
} Array;

INTERNAL Int steps = RUN_STEPS;

FINAL void trap(const char *cause) {
    fflush(stdout);
    fprintf(stderr, "fault: %s\n", cause);
    exit(FAULT_STATUS);
}

RUNTIME void spend(Int count) {
    if ((steps -= count) < 0) trap("too many steps");
}

RUNTIME void reserve(Int size) {
    if (size > ARRAY_BYTES) trap("too much memory");
    spend(3 + size / 32);
}

RUNTIME void scan(Array *a) { spend(2 + a->length / 4); }

/* Integers */

RUNTIME Int rt_divide(Int a, Int b) {
    if (b == 0) trap("division by zero");
    if (b == -1) return SUBTRACT(0, a);
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

RUNTIME Int rt_modulo(Int a, Int b) { return SUBTRACT(a, MULTIPLY(rt_divide(a, b), b)); }

RUNTIME Int rt_shift_left(Int n, Int by) {
    if (by < 0) trap("negative shift");
    return by < 64 ? (Int)((uint64_t)n << by) : 0;
}

RUNTIME Int rt_shift_right(Int n, Int by) {
    if (by < 0) trap("negative shift");
    if (by > 63) by = 63;
    return n < 0 ? ~(~n >> by) : n >> by;
}

RUNTIME Int rt_power(Int base, Int exponent) {
    Int result = 1;
    if (exponent < 0) trap("negative exponent");
    for (spend(4); exponent; exponent >>= 1, base = MULTIPLY(base, base)) {
        spend(2);
        if (exponent & 1) result = MULTIPLY(result, base);
    }
    return result;
}

RUNTIME Int rt_abs(Int n) { return n < 0 ? SUBTRACT(0, n) : n; }
RUNTIME Int rt_least(Int a, Int b) { return a < b ? a : b; }
RUNTIME Int rt_most(Int a, Int b) { return a > b ? a : b; }
RUNTIME Int rt_clamp(Int n, Int low, Int high) { return rt_most(low, rt_least(n, high)); }

/* The length of a range, or more than any run has steps for. */
RUNTIME Int span(Int start, Int stop, Int step) {
    uint64_t distance = step > 0 ? (uint64_t)stop - (uint64_t)start : (uint64_t)start - (uint64_t)stop;
    if (step == 0) trap("step of zero");
    if (step > 0 ? start >= stop : start <= stop) return 0;
    distance = (distance - 1) / (step > 0 ? (uint64_t)step : 0 - (uint64_t)step);
    return distance < INT32_MAX ? (Int)distance + 1 : INT32_MAX;
}
