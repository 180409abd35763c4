/* The arrays of generated C. It follows runtime.c. */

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
