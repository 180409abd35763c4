/* The thread whose system call is being answered: its memory and its descriptors. Part of isolation.c. */
#include <sys/time.h>
#include <sys/uio.h>

enum { PIDFD_OPEN = 434, CLOSE_RANGE = 436, OPENAT2 = 437, PIDFD_GETFD = 438, FACCESSAT2 = 439 };
enum { NO_OTHER_MOUNT = 1, NO_LINKS = 4, BENEATH = 8 }; /* how openat2 resolves a path */

/* An answer is the call's result, minus an error number, or one of these. */
#define GO_ON LONG_MIN
#define NONE (-1)
#define PATIENCE_MICROSECONDS 20000

struct call {
    int line;
    pid_t thread;
    uint64_t id;
    long number;
    const __u64 *args;
    int folder[2], path[2]; /* which of the arguments these are, or NONE */
};

static long outcome(long result) { return result < 0 ? -errno : result; }

static void wake(UNUSED int number) {}

/* Around a call that a program could make wait for ever, while no limit was being kept. */
static void interrupt_waits(bool on) {
    struct timeval pause = {0, on ? PATIENCE_MICROSECONDS : 0};
    if (on) sigaction(SIGALRM, &(struct sigaction){.sa_handler = wake}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){pause, pause}, NULL);
}

static bool fetch(const struct call *call, uint64_t address, void *into, size_t size) {
    struct iovec ours = {into, size}, theirs = {(void *)address, size};
    return process_vm_readv(call->thread, &ours, 1, &theirs, 1, 0) == (ssize_t)size;
}

static bool store(pid_t thread, uint64_t address, const void *from, size_t size) {
    struct iovec ours = {(void *)from, size}, theirs = {(void *)address, size};
    return process_vm_writev(thread, &ours, 1, &theirs, 1, 0) == (ssize_t)size;
}

/* In aligned steps, since the page after the text may not exist. */
static long fetch_path(const struct call *call, int which, char path[PATH_MAX]) {
    uint64_t address = call->args[call->path[which]];
    for (size_t done = 0, step; done < PATH_MAX; done += step) {
        step = least(512 - (address + done) % 512, PATH_MAX - done);
        if (!fetch(call, address + done, path + done, step)) return -EFAULT;
        if (memchr(path + done, 0, step)) return 0;
    }
    return -ENAMETOOLONG;
}

/* A path by which the supervisor reaches what `path` means to the caller. */
static void as_seen_by(const struct call *call, int folder, const char *path, char real[LONG_PATH]) {
    const char *own = within(path, "/proc/self"), *slash = *path ? "/" : "";
    if (own) snprintf(real, LONG_PATH, "/proc/%d%s", call->thread, own);
    else if (*path == '/') reroute(path, real);
    else if (folder == AT_FDCWD) snprintf(real, LONG_PATH, "/proc/%d/cwd%s%s", call->thread, slash, path);
    else snprintf(real, LONG_PATH, "/proc/%d/fd/%d%s%s", call->thread, folder, slash, path);
}

static int folder_of(const struct call *call, int which) {
    return call->folder[which] == NONE ? AT_FDCWD : (int)call->args[call->folder[which]];
}

/* A copy of one of the caller's descriptors, or minus an error number. */
static int borrow(const struct call *call, int descriptor) {
    int thread = syscall(PIDFD_OPEN, call->thread, O_EXCL /* PIDFD_THREAD */);
    if (thread < 0) return -errno;
    int copy = outcome(syscall(PIDFD_GETFD, thread, descriptor, 0));
    close(thread);
    return copy;
}

/* Moves a descriptor that was just opened to the caller, and gives its number there. */
static long hand_to(const struct call *call, int descriptor, int flags) {
    if (descriptor < 0) return -errno;
    struct seccomp_notif_addfd gift = {.id = call->id, .srcfd = descriptor, .newfd_flags = flags & O_CLOEXEC};
    long number = outcome(ioctl(call->line, SECCOMP_IOCTL_NOTIF_ADDFD, &gift));
    close(descriptor);
    return number;
}
