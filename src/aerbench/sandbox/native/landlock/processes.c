/* What a namespace of process numbers would give: signals, a count, and /proc. Part of isolation.c. */

static uint64_t threads_at_most;

/* The supervisor's domain lets it signal the sandbox's processes and no others. */
static bool is_inside(pid_t pid) { return kill(pid, 0) == 0 && pid != getpid(); }

static pid_t process_of(pid_t thread) {
    char text[1024], *at = read_proc(thread, "status", text, sizeof text) ? strstr(text, "\nTgid:") : NULL;
    return at ? atoi(at + strlen("\nTgid:")) : thread;
}

/* Each command has a domain of its own, so it couldn't signal what an earlier one left running. */
static long send_signal(const struct call *call) {
    pid_t target = call->args[0], self = getpid();
    int number = call->args[1];
    if (target == 0 || target == call->thread) return GO_ON;
    if (target == self || target == -self) return -EPERM;
    if (target != -1) return outcome(kill(target, number));
    pid_t sender = process_of(call->thread);
    DIR *listing = list_processes();
    for (struct dirent *entry; (entry = readdir(listing));) {
        pid_t pid = atoi(entry->d_name);
        if (pid > 0 && pid != sender && pid != self) kill(pid, number);
    }
    closedir(listing);
    return 0;
}

/* The kernel's own limit counts all of the user's processes, and none of root's. */
static long admit_thread(UNUSED const struct call *call) {
    if (threads_at_most >= limits.processes) {
        threads_at_most = 0;
        DIR *listing = list_processes();
        for (struct process process; next_process(listing, &process);) threads_at_most += process.threads;
        closedir(listing);
    }
    if (threads_at_most >= limits.processes) return -EAGAIN;
    threads_at_most++;
    return GO_ON;
}

/* A signal interrupts a call that waits for the supervisor. Shells get this one all the time, and don't
 * expect it to make `fork` or `stat` fail. */
static long restart_after_children(const struct call *call) {
    uint64_t flags, address = call->args[1] + sizeof(void *);
    if (call->args[1] && fetch(call, address, &flags, sizeof flags) && !(flags & SA_RESTART))
        store(call->thread, address, &(uint64_t){flags | SA_RESTART}, sizeof flags);
    return GO_ON;
}

static bool is_one_of(const char *name, const char *names) {
    char word[64];
    return snprintf(word, sizeof word, " %s ", name) < (int)sizeof word && !strchr(name, ' ') && strstr(names, word);
}

/* Not `net` or `mountinfo`, which describe the host. */
#define OF_A_PROCESS " auxv children cmdline comm environ fd io limits maps mem smaps smaps_rollup stat statm " \
                     "status task wchan "
#define OF_THE_MACHINE " cpuinfo filesystems loadavg meminfo stat sys/kernel/osrelease sys/kernel/pid_max " \
                       "uptime version "

/* Commands have no right to /proc, where every process's command line can be read. `path` is what follows it. */
static long open_in_proc(const struct call *call, const char *path, int flags) {
    char name[LONG_PATH];
    while (*path == '/') path++;
    if (!*path || is_one_of(path, OF_THE_MACHINE)) {
        snprintf(name, sizeof name, "/proc/%s", path);
        return hand_to(call, open(name, O_RDONLY | (flags & O_DIRECTORY)), flags);
    }
    const char *rest = strchr(path, '/');
    if (!rest || !is_one_of(strrchr(path, '/') + 1, OF_A_PROCESS)) return GO_ON;
    pid_t pid = within(path, "thread-self") ? call->thread : atoi(path);
    if (within(path, "self")) pid = process_of(call->thread);
    snprintf(name, sizeof name, "/proc/%d", pid);
    /* Opened before the check, so a number that is given to another process in between leads nowhere. */
    int folder = open(name, O_PATH | O_DIRECTORY);
    long result = -ENOENT;
    if (folder >= 0 && pid > 0 && is_inside(pid)) {
        uint64_t how[] = {flags & (O_ACCMODE | O_DIRECTORY), 0, NO_OTHER_MOUNT | NO_LINKS | BENEATH};
        int file = strstr(rest, "/net/") ? (errno = ELOOP, -1) : syscall(OPENAT2, folder, rest + 1, how, sizeof how);
        result = file < 0 && errno == ELOOP ? GO_ON : hand_to(call, file, flags);
    }
    close(folder);
    return result;
}
