/* The messages between the supervisor and channel.py. Part of supervisor.c. */
#include <netinet/in.h>
#include <stddef.h>
#include <sys/un.h>

enum { CPU = 'c', STOP = 's', TIME_UP = 't', WIPE = 'w' };
enum { NOT_STOPPED, STOPPED_TIME, STOPPED_CPU, STOPPED_MEMORY, STOPPED_DISK };

/* Followed by `size` bytes of words, each ended by a NUL: `count` arguments, a folder and the variables. Then
 * comes the standard input. Negative CPU seconds mean no limit. */
struct order {
    uint64_t alone, count, variables, size, input_size;
    double seconds, cpu_seconds;
};

/* Followed by what was kept of each stream. */
struct report {
    int32_t status, stopped;
    double seconds;
    uint64_t totals[2];
};

static void receive(int socket, void *into, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t got = read(socket, (char *)into + done, size - done);
        if (got <= 0) _exit(0);
        done += got;
    }
}

static void send_parts(int socket, struct iovec *parts, size_t count) {
    while (count) {
        ssize_t sent = sendmsg(socket, &(struct msghdr){.msg_iov = parts, .msg_iovlen = count}, MSG_NOSIGNAL);
        if (sent < 0) _exit(0);
        for (; count && (size_t)sent >= parts->iov_len; parts++, count--) sent -= parts->iov_len;
        if (count) *parts = (struct iovec){(char *)parts->iov_base + sent, parts->iov_len - sent};
    }
}

/* One block, which `argv` frees. */
struct launch {
    char **argv, **environment, *folder, *input;
};

static char *take_words(char *word, size_t count, char **into) {
    for (size_t i = 0; i < count; i++, word += strlen(word) + 1) into[i] = word;
    return word;
}

static bool is_among(const char *variable, char **others, size_t count) {
    while (count--)
        if (!strncmp(variable, others[count], strcspn(variable, "=") + 1)) return true;
    return false;
}

static struct launch receive_order(int socket, struct order *order) {
    receive(socket, order, sizeof *order);
    size_t pointers = order->count + order->variables + 2, filled = order->variables;
    for (char **own = environ; *own; own++) pointers++;
    struct launch launch = {.argv = malloc(pointers * sizeof(char *) + order->size + order->input_size)};
    must(launch.argv != NULL, "hold a command");
    char *words = (char *)(launch.argv + pointers);
    receive(socket, words, order->size + order->input_size);
    launch.input = words + order->size;
    launch.folder = take_words(words, order->count, launch.argv);
    launch.environment = launch.argv + order->count + 1;
    take_words(launch.folder + strlen(launch.folder) + 1, order->variables, launch.environment);
    for (char **own = environ; *own; own++)
        if (!is_among(*own, launch.environment, order->variables)) launch.environment[filled++] = *own;
    launch.argv[order->count] = launch.environment[filled] = NULL;
    return launch;
}

static void send_report(int socket, struct report *report, const struct output *outputs) {
    struct iovec parts[1 + 2 * OUTPUT_PARTS] = {{report, sizeof *report}};
    for (int i = 0; i < 2; i++) kept_output(&outputs[i], parts + 1 + i * OUTPUT_PARTS);
    send_parts(socket, parts, COUNT(parts));
}

static void hand_over(int socket, int disk, int door, int port) {
    int descriptors[] = {disk, door, port};
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(sizeof descriptors)];
    } rights = {.space = {0}};
    rights.header.cmsg_len = CMSG_LEN(sizeof descriptors);
    rights.header.cmsg_level = SOL_SOCKET;
    rights.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&rights.header), descriptors, sizeof descriptors);
    struct msghdr message = {.msg_iov = &(struct iovec){"", 1}, .msg_iovlen = 1};
    message.msg_control = &rights;
    message.msg_controllen = sizeof rights;
    must(sendmsg(socket, &message, MSG_NOSIGNAL) == 1, "reach the driver");
    for (size_t i = 0; i < COUNT(descriptors); i++) close(descriptors[i]);
}
