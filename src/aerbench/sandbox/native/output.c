/* The head and tail of a stream, in constant memory. Part of supervisor.c. */

#define OUTPUT_PARTS 3

struct output {
    char *head, *tail; /* the tail is a ring */
    uint64_t head_size, tail_size, total;
};

static char chunk[1 << 16];

static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }

static struct output new_output(uint64_t size) {
    char *space = malloc(size + 1);
    must(space != NULL, "reserve memory for output");
    return (struct output){space, space + size / 2, size / 2, size - size / 2, 0};
}

/* Reads once, and says how much came. */
static ssize_t keep_output(struct output *output, int stream) {
    ssize_t got = read(stream, chunk, sizeof chunk);
    for (ssize_t done = 0, step; done < got; done += step, output->total += step) {
        step = got - done;
        if (output->total < output->head_size) {
            step = least(step, output->head_size - output->total);
            memcpy(output->head + output->total, chunk + done, step);
        } else if (output->tail_size) {
            uint64_t at = (output->total - output->head_size) % output->tail_size;
            step = least(step, output->tail_size - at);
            memcpy(output->tail + at, chunk + done, step);
        }
    }
    return got;
}

/* Reading to the end instead could go on for as long as a background process writes. */
static void keep_waiting_output(struct output *output, int stream) {
    int waiting = 0;
    ioctl(stream, FIONREAD, &waiting);
    for (ssize_t got; waiting > 0 && (got = keep_output(output, stream)) > 0;) waiting -= got;
}

/* False once nothing holds the other end. */
static bool discard_output(int stream) { return read(stream, chunk, sizeof chunk) != 0; }

static void kept_output(const struct output *output, struct iovec parts[OUTPUT_PARTS]) {
    uint64_t head = least(output->total, output->head_size), rest = output->total - head;
    uint64_t oldest = output->tail_size && rest > output->tail_size ? rest % output->tail_size : 0;
    parts[0] = (struct iovec){output->head, head};
    parts[1] = (struct iovec){output->tail + oldest, least(rest, output->tail_size) - oldest};
    parts[2] = (struct iovec){output->tail, oldest};
}
