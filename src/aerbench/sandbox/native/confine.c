/* Giving up every privilege, for the supervisor and all that it starts. Part of supervisor.c. */
#include <dirent.h>
#include <grp.h>
#include <linux/audit.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#if defined(__x86_64__)
#define OWN_ARCH AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define OWN_ARCH AUDIT_ARCH_AARCH64
#elif defined(__riscv) && __riscv_xlen == 64
#define OWN_ARCH AUDIT_ARCH_RISCV64
#elif defined(__powerpc64__) && defined(__LITTLE_ENDIAN__)
#define OWN_ARCH AUDIT_ARCH_PPC64LE
#else
#error "the sandbox needs x86-64, arm64, riscv64 or ppc64le"
#endif

#define X32_CALLS 0x40000000
enum { IO_URING_SETUP = 425, SETXATTRAT = 463 }; /* the same everywhere, and missing from older headers */

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define UNLESS(value, skip) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, skip)
#define FAIL(error) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (error))
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define ABSENT(call) UNLESS(call, 1), FAIL(ENOSYS)
#define UNSUPPORTED(call) UNLESS(call, 1), FAIL(EOPNOTSUPP)
#define REFUSE_FIRST(call, value) UNLESS(call, 4), LOAD(args[0]), UNLESS(value, 1), FAIL(EPERM), ALLOW

static struct sock_filter shared_rules[] = {
    /* Under another architecture's numbers no rule below would match. */
    LOAD(arch), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, OWN_ARCH, 1, 0), FAIL(ENOSYS),
    LOAD(nr), BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, X32_CALLS, 0, 1), FAIL(ENOSYS),
    /* Stores that a wipe would miss, or that no limit would count. The keyrings are also the host's. */
    ABSENT(SYS_shmget), ABSENT(SYS_semget), ABSENT(SYS_msgget), ABSENT(SYS_mq_open), ABSENT(SYS_memfd_create),
    ABSENT(SYS_add_key), ABSENT(SYS_request_key), ABSENT(SYS_keyctl),
    UNSUPPORTED(SYS_setxattr), UNSUPPORTED(SYS_lsetxattr), UNSUPPORTED(SYS_fsetxattr), ABSENT(SETXATTRAT),
    ABSENT(IO_URING_SETUP), /* it makes calls that no filter sees */
    ALLOW,
};

/* A lower limit of the host's stands. */
static void limit(int resource, rlim_t value) {
    struct rlimit bounds = {value, value};
    if (setrlimit(resource, &bounds) == 0 || getrlimit(resource, &bounds) != 0) return;
    bounds.rlim_cur = bounds.rlim_max;
    setrlimit(resource, &bounds);
}

/* A command behaves the same however the driver was started. */
static void forget_inheritance(void) {
    for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
    umask(022);
    DIR *listing = opendir("/proc/self/fd");
    must(listing != NULL, "list its descriptors");
    for (struct dirent *entry; (entry = readdir(listing));)
        if (atoi(entry->d_name) > 2 && atoi(entry->d_name) != dirfd(listing)) close(atoi(entry->d_name));
    closedir(listing);
    struct rlimit stack;
    getrlimit(RLIMIT_STACK, &stack);
    stack.rlim_cur = 8 << 20;
    setrlimit(RLIMIT_STACK, &stack);
}

static int filter_calls(struct sock_filter *rules, size_t count, unsigned flags) {
    struct sock_fprog filter = {count, rules};
    int result = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW | flags, &filter);
    must(result >= 0, "filter system calls");
    return result;
}

/* Only a privileged process can empty its bounding set, which without new privileges gives it nothing. */
static void drop_capabilities(void) {
    for (int capability = 0; prctl(PR_CAPBSET_READ, capability, 0, 0, 0) >= 0; capability++)
        prctl(PR_CAPBSET_DROP, capability, 0, 0, 0);
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[2] = {{0, 0, 0}, {0, 0, 0}};
    must(syscall(SYS_capset, &header, none) == 0, "drop its capabilities");
    must(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0, "forbid new privileges");
    must(prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) == 0, "forbid tracing");
}

static void confine(uint64_t file_bytes) {
    drop_capabilities();
    limit(RLIMIT_FSIZE, file_bytes);
    limit(RLIMIT_NOFILE, 4096);
    limit(RLIMIT_CORE, 1); /* too small for a file; unlike 0, it also stops a dump to the host's handler */
    filter_calls(shared_rules, COUNT(shared_rules), 0);
}
