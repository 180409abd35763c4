/* Which system calls are refused, and which come to the supervisor. Part of isolation.c. */
#include <netinet/tcp.h>

#define SET_NOTIFY_FLAGS _IOW('!', 4, uint64_t)
enum { WAKE_ON_SAME_CORE = 1, WAIT_KILLABLE = 1 << 5 };
enum { CLONE3 = 435, QUOTACTL_FD = 443, MEMFD_SECRET = 447, LAST_KNOWN_CALL = 450 };

#define NAMESPACES (CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | \
                    CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET)
#define IF(value, skip) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, skip, 0)
#define UNLESS_ANY(bits, skip) BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, bits, 0, skip)
#define KEEP_BITS(bits) BPF_STMT(BPF_ALU | BPF_AND | BPF_K, bits)
#define DIVERT BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF)
#define REFUSED_CALL(call) UNLESS(call, 1), FAIL(EPERM)
#define IGNORED(call) UNLESS(call, 1), FAIL(0)
#define ONLY_ITSELF(call) UNLESS(call, 4), LOAD(args[0]), IF(0, 1), FAIL(EPERM), ALLOW
#define STREAMS_ONLY LOAD(args[1]), KEEP_BITS(0xf), IF(SOCK_STREAM, 2), IF(SOCK_SEQPACKET, 1), FAIL(EACCES), ALLOW

/* For the supervisor too. Programs are the driver's own user, and Landlock doesn't judge these. */
static struct sock_filter refusals[] = {
    LOAD(nr), BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, LAST_KNOWN_CALL, 0, 1), FAIL(ENOSYS),
    /* The host's own queues, segments and semaphores. */
    ABSENT(SYS_shmat), ABSENT(SYS_shmctl), ABSENT(SYS_semop), ABSENT(SYS_semtimedop), ABSENT(SYS_semctl),
    ABSENT(SYS_msgsnd), ABSENT(SYS_msgrcv), ABSENT(SYS_msgctl), ABSENT(SYS_mq_unlink), ABSENT(MEMFD_SECRET),
    /* Ways to watch the host, or to reach a file without its path. */
    ABSENT(SYS_inotify_init), ABSENT(SYS_inotify_init1), ABSENT(SYS_fanotify_init), ABSENT(SYS_syslog),
    ABSENT(SYS_perf_event_open), ABSENT(SYS_bpf), ABSENT(SYS_userfaultfd), ABSENT(SYS_quotactl), ABSENT(QUOTACTL_FD),
    ABSENT(SYS_name_to_handle_at), ABSENT(SYS_open_by_handle_at),
    /* Attributes of files. Archivers set the owner that a file already has, and stop if that fails. */
    IGNORED(SYS_chown), IGNORED(SYS_lchown), IGNORED(SYS_fchown), IGNORED(SYS_fchownat),
    ABSENT(SYS_utime), ABSENT(SYS_utimes), ABSENT(SYS_futimesat),
    UNSUPPORTED(SYS_removexattr), UNSUPPORTED(SYS_lremovexattr), UNSUPPORTED(SYS_fremovexattr),
    UNSUPPORTED(SYS_getxattr), UNSUPPORTED(SYS_lgetxattr), UNSUPPORTED(SYS_listxattr), UNSUPPORTED(SYS_llistxattr),
    UNSUPPORTED(SYS_fallocate), /* it fills a disk faster than the disk is watched */
    /* Only those of terminals and descriptors: a file system's own change files that are open for reading. */
    UNLESS(SYS_ioctl, 6), LOAD(args[1]), KEEP_BITS(0xff00), IF('T' << 8, 2), IF('!' << 8, 1), FAIL(ENOTTY), ALLOW,
    UNLESS(SYS_fcntl, 5), LOAD(args[1]), IF(F_SETLEASE, 1), UNLESS(F_NOTIFY, 1), FAIL(EINVAL), ALLOW,
    /* Other processes' limits and shares of the machine. */
    ONLY_ITSELF(SYS_prlimit64), ONLY_ITSELF(SYS_sched_setaffinity), ONLY_ITSELF(SYS_sched_setscheduler),
    ONLY_ITSELF(SYS_sched_setattr), ONLY_ITSELF(SYS_sched_setparam), ABSENT(SYS_ioprio_set),
    UNLESS(SYS_setpriority, 6), LOAD(args[0]), UNLESS(PRIO_PROCESS, 2), LOAD(args[1]), IF(0, 1), FAIL(EPERM), ALLOW,
    /* Namespaces. A filter can't read the flags of clone3, and the C library does without it. */
    REFUSED_CALL(SYS_unshare), REFUSED_CALL(SYS_setns), ABSENT(CLONE3),
    UNLESS(SYS_clone, 4), LOAD(args[0]), UNLESS_ANY(NAMESPACES, 1), FAIL(EPERM), ALLOW,
    /* A datagram names its receiver without connecting. */
    UNLESS(SYS_socketpair, 9), LOAD(args[0]), IF(AF_UNIX, 1), FAIL(EAFNOSUPPORT), STREAMS_ONLY,
    UNLESS(SYS_socket, 10), LOAD(args[0]), IF(AF_UNIX, 2), IF(AF_INET, 1), FAIL(EAFNOSUPPORT), STREAMS_ONLY,
    /* What passes for a TCP socket has none of its options. */
    UNLESS(SYS_setsockopt, 5), LOAD(args[1]), IF(IPPROTO_TCP, 1), UNLESS(IPPROTO_IP, 1), FAIL(0), ALLOW,
    /* The supervisor must be able to read a caller's memory. */
    UNLESS(SYS_prctl, 6), LOAD(args[0]), UNLESS(PR_SET_DUMPABLE, 3), LOAD(args[1]), UNLESS(0, 1), FAIL(0), ALLOW,
    ALLOW,
};

#define NO_PATH {NONE, NONE}, {NONE, NONE}
#define ON_PATH {NONE, NONE}, {0, NONE}
#define ON_PATH_AT {0, NONE}, {1, NONE}
#define ON_PATHS {NONE, NONE}, {0, 1}
#define ON_PATHS_AT {0, 2}, {1, 3}

static const struct service {
    int number;
    long (*answer)(const struct call *);
    int folder[2], path[2];
} services[] = {
    {SYS_openat, route_paths, ON_PATH_AT},     {SYS_open, route_paths, ON_PATH},
    {SYS_newfstatat, route_paths, ON_PATH_AT}, {SYS_stat, route_paths, ON_PATH},
    {SYS_statx, route_paths, ON_PATH_AT},      {SYS_lstat, route_paths, ON_PATH},
    {SYS_faccessat, route_paths, ON_PATH_AT},  {SYS_access, route_paths, ON_PATH},
    {FACCESSAT2, route_paths, ON_PATH_AT},     {SYS_statfs, route_paths, ON_PATH},
    {OPENAT2, route_paths, ON_PATH_AT},        {SYS_creat, route_paths, ON_PATH},
    {SYS_readlinkat, route_paths, ON_PATH_AT}, {SYS_readlink, route_paths, ON_PATH},
    {SYS_execveat, route_paths, ON_PATH_AT},   {SYS_execve, route_paths, ON_PATH},
    {SYS_mkdirat, route_paths, ON_PATH_AT},    {SYS_mkdir, route_paths, ON_PATH},
    {SYS_mknodat, route_paths, ON_PATH_AT},    {SYS_mknod, route_paths, ON_PATH},
    {SYS_linkat, route_paths, ON_PATHS_AT},    {SYS_link, route_paths, ON_PATHS},
    {SYS_chdir, route_paths, ON_PATH},         {SYS_truncate, route_paths, ON_PATH},
    {SYS_symlink, route_paths, ON_PATHS},      {SYS_symlinkat, route_paths, {NONE, 1}, {0, 2}},

    {SYS_unlinkat, remove_name, ON_PATH_AT},   {SYS_unlink, remove_name, ON_PATH},
    {SYS_rmdir, remove_name, ON_PATH},         {SYS_rename, move_name, ON_PATHS},
    {SYS_renameat, move_name, ON_PATHS_AT},    {SYS_renameat2, move_name, ON_PATHS_AT},
    {SYS_fchmodat, change_mode, ON_PATH_AT},   {SYS_chmod, change_mode, ON_PATH},
    {SYS_utimensat, change_times, ON_PATH_AT}, {SYS_fchmod, change_mode, {0, NONE}, {NONE, NONE}},

    {SYS_socket, make_socket, NO_PATH},        {SYS_ioctl, open_terminal, NO_PATH},
    {SYS_connect, connect_socket, NO_PATH},    {SYS_bind, bind_socket, NO_PATH},
    {SYS_getsockname, name_socket, NO_PATH},   {SYS_getpeername, name_socket, NO_PATH},

    {SYS_clone, admit_thread, NO_PATH},        {SYS_fork, admit_thread, NO_PATH},
    {SYS_vfork, admit_thread, NO_PATH},        {SYS_kill, send_signal, NO_PATH},
    {SYS_rt_sigaction, restart_after_children, NO_PATH},
};

#define ONLY_WITH(call, index, value) UNLESS(call, 4), LOAD(args[index]), UNLESS(value, 1), DIVERT, ALLOW
#define NOT_WITH(call, index, bits) UNLESS(call, 4), LOAD(args[index]), UNLESS_ANY(bits, 1), ALLOW, DIVERT

static const struct sock_filter exceptions[] = {
    LOAD(nr),
    NOT_WITH(SYS_newfstatat, 3, AT_EMPTY_PATH), NOT_WITH(SYS_statx, 2, AT_EMPTY_PATH),
    ONLY_WITH(SYS_socket, 0, AF_INET), ONLY_WITH(SYS_ioctl, 1, TIOCGPTPEER), ONLY_WITH(SYS_rt_sigaction, 0, SIGCHLD),
    /* With the supervisor gone, a listener of the program's own could let these calls go on. */
    UNLESS(SYS_seccomp, 4), LOAD(args[1]), UNLESS_ANY(SECCOMP_FILTER_FLAG_NEW_LISTENER, 1), FAIL(EPERM), ALLOW,
};

/* Gives the descriptor on which the calls of this process and its descendants arrive. */
static int divert_calls(void) {
    struct sock_filter rules[COUNT(exceptions) + COUNT(services) + 2], *rule = rules + COUNT(exceptions);
    memcpy(rules, exceptions, sizeof exceptions);
    for (size_t i = 0; i < COUNT(services); i++)
        *rule++ = (struct sock_filter)IF(services[i].number, COUNT(services) - i);
    *rule++ = (struct sock_filter)ALLOW;
    *rule = (struct sock_filter)DIVERT;
    return filter_calls(rules, COUNT(rules), SECCOMP_FILTER_FLAG_NEW_LISTENER | WAIT_KILLABLE);
}

static bool answer_call(const struct pollfd *caller) {
    struct seccomp_notif notice = {0};
    if (!(caller->revents & POLLIN)) return !(caller->revents & POLLHUP);
    if (ioctl(caller->fd, SECCOMP_IOCTL_NOTIF_RECV, &notice) != 0) return true;
    const struct service *service = services;
    while (service->number != notice.data.nr) service++;
    struct call call = {
        caller->fd, notice.pid, notice.id, notice.data.nr, notice.data.args,
        {service->folder[0], service->folder[1]}, {service->path[0], service->path[1]},
    };
    long result = service->answer(&call);
    struct seccomp_notif_resp reply = {.id = notice.id};
    if (result == GO_ON) reply.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    else if (result < 0) reply.error = result;
    else reply.val = result;
    ioctl(caller->fd, SECCOMP_IOCTL_NOTIF_SEND, &reply);
    return true;
}
