/* Integers as text and as bytes, in generated C. It follows runtime_arrays.c. */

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
