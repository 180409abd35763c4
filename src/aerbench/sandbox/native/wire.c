/* The messages between the supervisor and channel.py. Part of supervisor.c. */
#include <netinet/in.h>
#include <stddef.h>
#include <sys/un.h>

enum { CPU = 'c', STOP = 's', TIME_UP = 't', WIPE = 'w' };
enum { NOT_STOPPED, STOPPED_TIME, STOPPED_CPU, STOPPED_MEMORY };

/* Followed by `size` bytes: `count` words, each ended by a NUL. Negative CPU seconds mean no limit. */
struct order {
    uint64_t alone, count, size;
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

/* The order's words, as one block to free. */
static char **receive_order(int socket, struct order *order) {
    receive(socket, order, sizeof *order);
    char **argv = malloc((order->count + 1) * sizeof *argv + order->size);
    must(argv != NULL, "hold a command");
    char *word = (char *)(argv + order->count + 1);
    receive(socket, word, order->size);
    for (size_t i = 0; i < order->count; i++, word += strlen(word) + 1) argv[i] = word;
    argv[order->count] = NULL;
    return argv;
}

static void send_report(int socket, struct report *report, const struct output *outputs) {
    struct iovec parts[1 + 2 * OUTPUT_PARTS] = {{report, sizeof *report}};
    for (int i = 0; i < 2; i++) kept_output(&outputs[i], parts + 1 + i * OUTPUT_PARTS);
    send_parts(socket, parts, COUNT(parts));
}

/* An abstract address belongs to the sandbox's own network, and has no file that a program could remove. */
static int open_door(void) {
    struct sockaddr_un address = {AF_UNIX, "\0" DOOR_ADDRESS};
    socklen_t size = offsetof(struct sockaddr_un, sun_path) + sizeof DOOR_ADDRESS;
    int door = socket(AF_UNIX, SOCK_STREAM, 0);
    must(bind(door, (struct sockaddr *)&address, size) == 0 && listen(door, 512) == 0, "open the door");
    return door;
}

/* A socket stays in the network where it was made, whoever holds it. Port 0 leaves it unbound. */
static int open_port(uint16_t port) {
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    must(listener >= 0, "make a socket");
    if (port)
        must(bind(listener, (struct sockaddr *)&address, sizeof address) == 0 && listen(listener, 512) == 0,
             "open the port");
    return listener;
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
