/* A program has Unix stream sockets and no others, and the supervisor binds and connects them. Part of
 * isolation.c.
 *
 * The door and the view's port listen in the sandbox's folder, so they are closed to the host's other users.
 */

#define DOOR_NAME "door"
#define PORT_NAME "port"

union address {
    struct sockaddr any;
    struct sockaddr_un local;
    struct sockaddr_in internet;
    char text[sizeof(struct sockaddr_un) + 1];
};

static uint16_t view_port;

static int listen_at(const char *name) {
    struct sockaddr_un address = {AF_UNIX, ""};
    strcpy(address.sun_path, name);
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    must(bind(listener, (struct sockaddr *)&address, sizeof address) == 0 && listen(listener, 512) == 0, "listen");
    return listener;
}

static int open_door(void) { return listen_at(DOOR_NAME); }

static int open_port(uint16_t port) {
    view_port = port;
    return listen_at(PORT_NAME);
}

/* For a TCP socket. The filter lets no other kind come here. */
static long make_socket(const struct call *call) {
    return hand_to(call, socket(AF_UNIX, call->args[1], 0), call->args[1]);
}

static bool fetch_address(const struct call *call, union address *address) {
    memset(address, 0, sizeof *address);
    return fetch(call, call->args[1], address, least((socklen_t)call->args[2], sizeof address->local));
}

static bool has_path(const union address *address) {
    return address->any.sa_family == AF_UNIX && *address->local.sun_path;
}

/* The socket file that the address stands for, or minus an error number. */
static int find_listener(const struct call *call, const union address *address) {
    char real[LONG_PATH];
    if (has_path(address)) {
        as_seen_by(call, AT_FDCWD, address->local.sun_path, real);
        return open_in_a_place(real, 0);
    }
    bool is_door = address->any.sa_family == AF_UNIX && !strcmp(address->local.sun_path + 1, DOOR_ADDRESS);
    bool is_port = address->any.sa_family == AF_INET && view_port && address->internet.sin_port == htons(view_port) &&
                   address->internet.sin_addr.s_addr == htonl(INADDR_LOOPBACK);
    if (!is_door && !is_port) return -ECONNREFUSED;
    snprintf(real, sizeof real, "%s/%s", root, is_door ? DOOR_NAME : PORT_NAME);
    return outcome(open(real, O_PATH));
}

/* A listener with a full queue must not hold the supervisor up. */
static long connect_briefly(int socket, int listener) {
    struct sockaddr_un address = {AF_UNIX, ""};
    strcpy(address.sun_path, link_to(listener));
    interrupt_waits(true);
    long result = outcome(connect(socket, (struct sockaddr *)&address, sizeof address));
    interrupt_waits(false);
    return result == -EINTR ? -EAGAIN : result;
}

static long connect_socket(const struct call *call) {
    union address address;
    if (!fetch_address(call, &address)) return -EFAULT;
    int socket = borrow(call, call->args[0]), listener = find_listener(call, &address);
    long result = socket < 0 ? socket : listener < 0 ? listener : connect_briefly(socket, listener);
    close(socket);
    close(listener);
    return result;
}

/* Only to a path, since abstract names and ports are the host's. */
static long bind_socket(const struct call *call) {
    union address address;
    char folder[LONG_PATH], real[LONG_PATH];
    if (!fetch_address(call, &address)) return -EFAULT;
    if (!has_path(&address)) return -EACCES;
    reroute(address.local.sun_path, real);
    if (strlen(real) >= sizeof address.local.sun_path) return -ENAMETOOLONG;
    strcpy(address.local.sun_path, real);
    as_seen_by(call, AT_FDCWD, "", folder);
    int socket = borrow(call, call->args[0]);
    if (socket < 0) return socket;
    long result = outcome(chdir(folder) ?: bind(socket, &address.any, sizeof address.local));
    close(socket);
    return result;
}

/* Both ends of a connection to the port say that they are 127.0.0.1, as its client expects. */
static long name_socket(const struct call *call) {
    union address peer = {.text = ""};
    socklen_t size = sizeof peer.local, room;
    int socket = borrow(call, call->args[0]);
    bool at_port = socket >= 0 && getpeername(socket, &peer.any, &size) == 0 && !strcmp(peer.local.sun_path, PORT_NAME);
    close(socket);
    if (!at_port || !fetch(call, call->args[2], &room, sizeof room)) return GO_ON;
    uint16_t port = call->number == SYS_getpeername ? view_port : view_port ^ 1;
    struct sockaddr_in name = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
    size = sizeof name;
    bool stored = store(call->thread, call->args[1], &name, least(room, size));
    return stored && store(call->thread, call->args[2], &size, sizeof size) ? 0 : -EFAULT;
}

union rights {
    struct cmsghdr header;
    char space[CMSG_SPACE(sizeof(int))];
};

static void send_descriptor(int line, int descriptor) {
    union rights rights = {.header = {CMSG_LEN(sizeof descriptor), SOL_SOCKET, SCM_RIGHTS}};
    memcpy(CMSG_DATA(&rights.header), &descriptor, sizeof descriptor);
    struct msghdr message = {NULL, 0, &(struct iovec){"", 1}, 1, &rights, sizeof rights, 0};
    must(sendmsg(line, &message, 0) == 1, "reach the supervisor");
}

static int receive_descriptor(int line) {
    union rights rights;
    int descriptor;
    struct msghdr message = {NULL, 0, &(struct iovec){&descriptor, 1}, 1, &rights, sizeof rights, 0};
    must(recvmsg(line, &message, MSG_CMSG_CLOEXEC) == 1 && CMSG_FIRSTHDR(&message), "confine a command");
    memcpy(&descriptor, CMSG_DATA(&rights.header), sizeof descriptor);
    return descriptor;
}
