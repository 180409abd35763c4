/* System calls that Landlock judges, and that only need their paths routed. Part of isolation.c. */

/* Landlock's right to list a folder covers all below it, so one that holds something hidden has none. */
static long open_listed(const struct call *call, const char *path, int flags) {
    char real[LONG_PATH];
    as_seen_by(call, folder_of(call, 0), path, real);
    int folder = open(real, O_RDONLY | O_DIRECTORY | (flags & O_NOFOLLOW));
    if (folder < 0) return GO_ON;
    const char *found = path_of(folder);
    const struct route *route = route_of(found);
    if (route && route->kind == LISTED && !found[route->size]) return hand_to(call, folder, flags);
    close(folder);
    return GO_ON;
}

static long open_unrouted(const struct call *call, const char *path) {
    int flags = call->args[call->path[0] + 1];
    const char *in_proc = within(path, "/proc");
    if (flags & O_PATH) return GO_ON;
    if (in_proc) return open_in_proc(call, in_proc, flags);
    return flags & O_DIRECTORY && (flags & O_ACCMODE) == O_RDONLY ? open_listed(call, path, flags) : GO_ON;
}

static bool looks_through_links(const struct call *call) {
    switch (call->number) {
    case SYS_open: case SYS_openat: return !(call->args[call->path[0] + 1] & O_NOFOLLOW);
    case SYS_newfstatat: case FACCESSAT2: return !(call->args[3] & AT_SYMLINK_NOFOLLOW);
    case SYS_statx: return !(call->args[2] & AT_SYMLINK_NOFOLLOW);
    default: return call->number == SYS_stat || call->number == SYS_access || call->number == SYS_faccessat;
    }
}

/* A link may lead out of view, as those to the host's certificates do. Programs cope with a file that is
 * absent, and not with one that is there and can't be read. */
static void resolve_links(char path[PATH_MAX]) {
    if (*path != '/' || route_of(path)->folder || within(path, "/proc") || within(path, "/dev")) return;
    if (within(path, root)) return;
    uint64_t how[] = {O_PATH, 0, NO_LINKS};
    int file = syscall(OPENAT2, AT_FDCWD, path, how, sizeof how);
    if (file < 0 && errno == ELOOP && (file = open(path, O_PATH)) >= 0) {
        const char *found = path_of(file);
        if (*found == '/' && strlen(found) < PATH_MAX && route_of(found)->folder) strcpy(path, found);
    }
    if (file >= 0) close(file);
}

static long route_paths(const struct call *call) {
    char path[PATH_MAX], real[2][LONG_PATH];
    const char *changed[2] = {NULL, NULL};
    for (int i = 0; i < 2 && call->path[i] != NONE; i++) {
        if (fetch_path(call, i, path) != 0) return GO_ON;
        if (looks_through_links(call)) resolve_links(path);
        const struct route *route = reroute(path, real[i]);
        bool is_link_text = i == 0 && (call->number == SYS_symlink || call->number == SYS_symlinkat);
        if (!route || (is_link_text && route->kind == MADE_UP)) continue;
        struct stat status;
        if (route->kind == MADE_UP && lstat(real[i], &status) != 0) return -errno;
        changed[i] = real[i];
    }
    if (changed[0] || changed[1]) return begin_detour(call, changed);
    return call->number == SYS_open || call->number == SYS_openat ? open_unrouted(call, path) : GO_ON;
}

/* /dev/pts holds the user's own terminals too, so a new one's other end is opened here. */
static long open_terminal(const struct call *call) {
    int master = borrow(call, call->args[0]), flags = call->args[2];
    if (master < 0) return master;
    long result = hand_to(call, ioctl(master, TIOCGPTPEER, (flags & O_ACCMODE) | O_NOCTTY), flags);
    close(master);
    return result;
}
