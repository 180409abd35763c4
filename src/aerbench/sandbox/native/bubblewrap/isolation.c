/* The supervisor as process 1 of bubblewrap's namespaces, where the kernel does most of the work. */
#include "mounts.c"

#define AGREE_SECOND(call, value) UNLESS(call, 4), LOAD(args[1]), UNLESS(value, 1), FAIL(0), ALLOW

static struct sock_filter rules[] = {
    LOAD(nr),
    /* A network namespace doesn't hold vsock. */
    REFUSE_FIRST(SYS_socket, AF_VSOCK),
    /* Make starts each command by becoming the user that it already is, which fails where no user is mapped. */
    AGREE_SECOND(SYS_setresuid, NOBODY), AGREE_SECOND(SYS_setresgid, NOBODY),
    /* Programs are the supervisor's own user, and could otherwise starve it or set what it passes on. */
    REFUSE_FIRST(SYS_prlimit64, 1), REFUSE_FIRST(SYS_sched_setaffinity, 1), ABSENT(SYS_ioprio_set),
    REFUSE_FIRST(SYS_sched_setscheduler, 1), REFUSE_FIRST(SYS_sched_setattr, 1),
    REFUSE_FIRST(SYS_sched_setparam, 1),
    UNLESS(SYS_setpriority, 5),
    LOAD(args[0]), UNLESS(PRIO_PROCESS, 2), LOAD(args[1]), UNLESS(1, 1), FAIL(EPERM),
    ALLOW,
};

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

static void isolate(void) {
    mount_places();
    if (getuid() == 0) /* root is exempt from the process limit, and owns the device files */
        must(setgroups(0, NULL) == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0, "become user 65534");
    /* Processes are counted for each user namespace, and one that maps no user can have no children. */
    must(unshare(CLONE_NEWUSER) == 0, "make a user namespace");
    confine(limits.file_bytes);
    filter_calls(rules, COUNT(rules), 0);
}

static __attribute__((noinline)) pid_t spawn(const struct launch *launch, int input) {
    /* Another process could stop the child before its exec, and vfork would then never return. */
    pid_t pid = populated ? fork() : vfork();
    if (pid != 0) return pid;
    take_streams(input);
    limit(RLIMIT_NPROC, limits.processes + 1); /* the supervisor is counted too */
    become(launch);
}

static bool is_inside(pid_t pid) { return pid > 1; }

/* Mounts pin the fixed files and bound the disk, and no system call comes to the supervisor. */
static bool is_pinned(UNUSED int folder, UNUSED const char *name) { return false; }
static bool disk_overflows(void) { return false; }
static bool answer_call(UNUSED const struct pollfd *caller) { return false; }
static bool follow(UNUSED pid_t pid, UNUSED int status) { return false; }
