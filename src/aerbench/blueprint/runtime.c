/* What generated C stands on: integers, arrays, and the count of steps.
 *
 * Each rt_ function has a twin in runtime.py, with the same faults and the same charges in the same order.
 * Nothing is freed: a run is short, and the steps bound all that it allocates. */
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
#define FINAL static __attribute__((noreturn, noinline))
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

static Int steps = RUN_STEPS;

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

/* Arrays, unmetered */

RUNTIME void resize(Array *a, Int length) {
    if (length >= a->room) {
        a->room = a->items ? 2 * length + 1 : length + 1;
        a->items = realloc(a->items, (size_t)(a->room * a->width));
        if (!a->items) trap("too much memory");
    }
    a->length = length;
}

RUNTIME Array *new_array(int width, Int length, Int in_place) {
    Array *a = calloc(1, sizeof *a);
    if (!a) trap("too much memory");
    a->width = width;
    a->in_place = in_place != 0;
    resize(a, length);
    return a;
}

RUNTIME unsigned char *at(Array *a, Int index) { return (unsigned char *)a->items + index * a->width; }

RUNTIME void move(Array *to, Int index, Array *from, Int start, Int count) {
    memmove(at(to, index), at(from, start), (size_t)(count * to->width));
}

RUNTIME Int position(Array *a, Int index) {
    if (index < -a->length || index >= a->length) trap("index out of range");
    return index < 0 ? index + a->length : index;
}

RUNTIME Int rt_len(Array *a) { return a->length; }

RUNTIME Int rt_item(Array *a, Int index) {
    index = position(a, index);
    return a->width == 1 ? ((unsigned char *)a->items)[index] : ((Int *)a->items)[index];
}

RUNTIME void set_item(Int value, Array *a, Int index) {
    index = position(a, index);
    if (a->width == 1) ((unsigned char *)a->items)[index] = (unsigned char)value;
    else ((Int *)a->items)[index] = value;
}

RUNTIME void push(Array *a, Int value) {
    resize(a, a->length + 1);
    set_item(value, a, -1);
}

RUNTIME Array *filled(Int count, Int value) {
    Array *a = new_array(8, 0, 1);
    while (count--) push(a, value);
    return a;
}

RUNTIME Array *rt_pick(Array *texts, Int index) { return texts + 1 + position(texts, index); }

/* Arrays, metered */

RUNTIME Array *paid_array(int width, Int length, Int in_place) {
    reserve(length * width);
    return new_array(width, length, in_place);
}

RUNTIME Array *rt_count_up(Int start, Int stop, Int step) {
    Array *a = paid_array(8, span(start, stop, step), 1);
    for (Int i = 0; i < a->length; i++) set_item(ADD(start, MULTIPLY(i, step)), a, i);
    return a;
}

RUNTIME Array *rt_list(Int count, Int *items) {
    Array *a = paid_array(8, count, 1);
    memcpy(a->items, items, (size_t)count * sizeof *items);
    return a;
}

RUNTIME Array *rt_zeros(Int count, Int in_place) {
    if (count < 0) trap("negative size");
    Array *a = paid_array(1, count, in_place);
    memset(a->items, 0, (size_t)count);
    return a;
}

RUNTIME Array *converted(Array *from, int width, Int in_place) {
    Array *a = paid_array(width, from->length, in_place);
    for (Int i = 0; i < a->length; i++) set_item(rt_item(from, i), a, i);
    return a;
}

RUNTIME Array *rt_copy(Array *a) { return converted(a, a->width, a->in_place); }
RUNTIME Array *rt_to_list(Array *a) { return converted(a, 8, 1); }

RUNTIME Array *rt_to_bytes(Array *a, Int in_place) {
    scan(a);
    return converted(a, 1, in_place);
}

RUNTIME Array *rt_prepaid(Array *a, Int cost) {
    a = rt_to_list(a);
    spend(a->length * cost);
    return a;
}

RUNTIME Array *rt_concat(Array *left, Array *right) {
    Array *a = paid_array(left->width, left->length + right->length, left->in_place);
    move(a, 0, left, 0, left->length);
    move(a, left->length, right, 0, right->length);
    return a;
}

RUNTIME Array *rt_join(Int count, Array **parts) {
    Int length = 0;
    for (Int i = 0; i < count; i++) length += parts[i]->length;
    Array *a = paid_array(1, length, 0);
    for (Int i = 0, to = 0; i < count; to += parts[i++]->length) move(a, to, parts[i], 0, parts[i]->length);
    return a;
}

RUNTIME Array *rt_repeat(Array *from, Int count) {
    Array *a = paid_array(from->width, from->length * rt_clamp(count, 0, ARRAY_BYTES + 1), from->in_place);
    for (Int i = 0; i < a->length; i += from->length) move(a, i, from, 0, from->length);
    return a;
}

RUNTIME Array *rt_times(Int count, Array *a) { return rt_repeat(a, count); }

RUNTIME Int bound(Array *a, Int index, int backwards) {
    return rt_clamp(index < 0 ? index + a->length : index, -backwards, a->length - backwards);
}

RUNTIME Array *rt_cut(Array *from, Int start, Int stop, Int step) {
    start = bound(from, start, step < 0);
    Array *a = paid_array(from->width, span(start, bound(from, stop, step < 0), step), from->in_place);
    for (Int i = 0; i < a->length; i++) set_item(rt_item(from, start + i * step), a, i);
    return a;
}

RUNTIME void rt_splice(Array *items, Array *a, Int start, Int stop) {
    Int count = items->length, before = a->length;
    start = bound(a, start, 0);
    stop = rt_most(start, bound(a, stop, 0));
    Int after = before - (stop - start) + count;
    reserve(after * a->width);
    spend(before * a->width / 32);
    /* When `items` is `a` itself, this move lands past the part that the next one reads. */
    resize(a, rt_most(before, after));
    move(a, start + count, a, stop, before - stop);
    move(a, start, items, 0, count);
    a->length = after;
}

RUNTIME void rt_extend(Array *a, Array *more) {
    Int before = a->length, count = more->length;
    if ((before + count) * a->width > ARRAY_BYTES) trap("too much memory");
    reserve(count * a->width);
    resize(a, before + count);
    move(a, before, more, 0, count);
}

RUNTIME Array *rt_grow(Array *a, Array *more) {
    if (!a->in_place) return rt_concat(a, more);
    rt_extend(a, more);
    return a;
}

RUNTIME void rt_append(Array *a, Int item) {
    if (a->length * a->width >= ARRAY_BYTES) trap("too much memory");
    spend(2);
    push(a, item);
}

RUNTIME Int rt_pop(Array *a, Int index) {
    Int item = rt_item(a, index);
    index = position(a, index);
    a->length--;
    move(a, index, a, index + 1, a->length - index);
    spend(2 + (a->length - index) * a->width / 32);
    return item;
}

RUNTIME Array *rt_sized(Array *a, Int length) {
    if (a->length != length) trap("wrong number of items");
    return a;
}

RUNTIME void rt_refill(Array *a, Array *items) {
    reserve(8 * rt_sized(items, a->length)->length);
    move(a, 0, items, 0, a->length);
}

/* Searching */

RUNTIME int holds_at(Array *a, Int index, Array *part) {
    if (index + part->length > a->length) return 0;
    return memcmp(at(a, index), part->items, (size_t)(part->length * part->width)) == 0;
}

RUNTIME Int rt_same(Array *left, Array *right) {
    if (left->length != right->length) return 0;
    if (left->length > 31) scan(left);
    return holds_at(left, 0, right);
}

RUNTIME Int rt_starts(Array *data, Array *head) {
    reserve(head->length);
    return holds_at(data, 0, head);
}

RUNTIME Int rt_has(Int item, Array *a) {
    scan(a);
    for (Int i = 0; i < a->length; i++)
        if (rt_item(a, i) == item) return 1;
    return 0;
}

RUNTIME Int rt_has_text(Array *text, Array *texts) {
    spend(1 + texts->length * (8 + text->length / 4) / 32);
    for (Int i = 1; i <= texts->length; i++)
        if (texts[i].length == text->length && holds_at(text, 0, texts + i)) return 1;
    return 0;
}

RUNTIME Int rt_find(Array *data, Array *part, Int start) {
    spend(3 + data->length * part->length / 32);
    for (Int i = start < 0 ? bound(data, start, 0) : start; i <= data->length; i++)
        if (holds_at(data, i, part)) return i;
    return -1;
}

RUNTIME Int rt_has_part(Array *part, Array *data) { return rt_find(data, part, 0) >= 0; }

RUNTIME Int rt_some(Array *a) {
    scan(a);
    for (Int i = 0; i < a->length; i++)
        if (rt_item(a, i)) return 1;
    return 0;
}

RUNTIME Int rt_total(Array *a) {
    Int sum = 0;
    scan(a);
    for (Int i = 0; i < a->length; i++) sum = ADD(sum, rt_item(a, i));
    return sum;
}

RUNTIME Int extreme(Array *a, Int (*better)(Int, Int)) {
    scan(a);
    Int best = rt_item(a, 0);
    for (Int i = 1; i < a->length; i++) best = better(best, rt_item(a, i));
    return best;
}

RUNTIME Int rt_lowest(Array *a) { return extreme(a, rt_least); }
RUNTIME Int rt_highest(Array *a) { return extreme(a, rt_most); }

/* Integers as text and as bytes */

RUNTIME int digits_from(Array *text, Int start) {
    for (Int i = start; i < text->length; i++)
        if (*at(text, i) < '0' || *at(text, i) > '9') return 0;
    return start < text->length;
}

RUNTIME Int rt_is_digits(Array *text) {
    scan(text);
    return digits_from(text, 0);
}

RUNTIME Int rt_number(Array *text) {
    Int n = 0, negative = text->length && *at(text, 0) == '-';
    scan(text);
    if (text->length - negative > 18 || !digits_from(text, negative)) trap("not a number");
    for (Int i = negative; i < text->length; i++) n = n * 10 + (*at(text, i) - '0');
    return negative ? -n : n;
}

RUNTIME Array *rt_digits(Int n, Int base, Int columns, Int zero) {
    char text[24];
    unsigned long long size = n < 0 ? 0 - (uint64_t)n : (uint64_t)n;
    Int length = snprintf(text, sizeof text, base == 16 ? "%llx" : "%llu", size);
    reserve(rt_most(columns, 32));
    Array *a = new_array(1, rt_most(columns, length + (n < 0)), 0);
    memset(a->items, zero ? '0' : ' ', (size_t)a->length);
    memcpy(at(a, a->length - length), text, (size_t)length);
    if (n < 0) *at(a, zero ? 0 : a->length - length - 1) = '-';
    return a;
}

RUNTIME Int rt_peek(Array *data, Int offset, Int size, Int big, Int low, Int bits, Int is_signed) {
    uint64_t n = 0, mask = UINT64_MAX >> (64 - bits);
    if (offset + size > data->length) trap("data too short");
    for (Int i = 0; i < size; i++) n = n << 8 | *at(data, offset + (big ? i : size - 1 - i));
    n = n >> low & mask;
    return (Int)(is_signed && n >> (bits - 1) ? n | ~mask : n);
}

RUNTIME void rt_poke(Array *data, Int offset, Int size, Int big, Int low, Int bits, Int value) {
    uint64_t mask = UINT64_MAX >> (64 - bits) << low;
    uint64_t n = ((uint64_t)rt_peek(data, offset, size, big, 0, 64, 0) & ~mask) | ((uint64_t)value << low & mask);
    for (Int i = 0; i < size; i++, n >>= 8) *at(data, offset + (big ? size - 1 - i : i)) = (unsigned char)n;
}

RUNTIME void check_place(Array *data, Int offset, Int size) {
    spend(4);
    if (size < 1 || size > 8) trap("integer size not from 1 to 8");
    if (offset < 0 || offset > data->length - size) trap("index out of range");
}

RUNTIME Int rt_get_int(Array *data, Int offset, Int size, Int big, Int is_signed) {
    check_place(data, offset, size);
    return rt_peek(data, offset, size, big, 0, 8 * size, is_signed);
}

RUNTIME void rt_put_int(Array *data, Int offset, Int size, Int value, Int big) {
    check_place(data, offset, size);
    rt_poke(data, offset, size, big, 0, 8 * size, value);
}

RUNTIME Int rt_from_bytes(Array *data, Int big, Int is_signed) {
    return data->length ? rt_get_int(data, 0, data->length, big, is_signed) : 0;
}

RUNTIME Array *rt_int_bytes(Int value, Int size, Int big) {
    Array *data = rt_zeros(rt_clamp(size, 0, 8), 0);
    rt_put_int(data, 0, size, value, big);
    return data;
}
