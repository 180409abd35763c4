/* Making one system call of a thread use other paths. Part of isolation.c.
 *
 * Seccomp can't change arguments, so the thread is traced for this one call: it is stopped, starts the call
 * again with the new paths below its stack, and then gets its registers back.
 */
#include <sys/user.h>

#define START_AGAIN (-513) /* the kernel's ERESTARTNOINTR */
#define RED_ZONE 128

static struct detour {
    struct detour *next;
    pid_t thread;
    enum { STOPPING, ENTERING, LEAVING } stage;
    struct { int argument; uint64_t former; char *path; } changes[2];
} *detours;

static unsigned long long *argument(struct user_regs_struct *registers, int index) {
    return (unsigned long long *[]){&registers->rdi, &registers->rsi, &registers->rdx, &registers->r10}[index];
}

static struct detour **detour_of(pid_t thread) {
    struct detour **at = &detours;
    while (*at && (*at)->thread != thread) at = &(*at)->next;
    return at;
}

static void forget_detour(struct detour **at) {
    struct detour *detour = *at;
    if (!detour) return;
    *at = detour->next;
    for (int i = 0; i < 2; i++) free(detour->changes[i].path);
    free(detour);
}

/* A thread that a debugger holds can't be traced, and goes on with the path that it gave. */
static long begin_detour(const struct call *call, const char *paths[2]) {
    interrupt_waits(true); /* a sibling's exec holds tracers off until its traced threads are reaped */
    long seized = outcome(ptrace(PTRACE_SEIZE, call->thread, NULL, (void *)PTRACE_O_TRACESYSGOOD));
    interrupt_waits(false);
    if (seized != 0) return seized == -EINTR ? -EAGAIN : GO_ON;
    ptrace(PTRACE_INTERRUPT, call->thread, NULL, NULL);
    forget_detour(detour_of(call->thread));
    struct detour *detour = calloc(1, sizeof *detour);
    must(detour != NULL, "hold a path");
    *detour = (struct detour){.next = detours, .thread = call->thread};
    for (int i = 0; i < 2; i++) {
        if (!paths[i]) continue;
        detour->changes[i].argument = call->path[i];
        detour->changes[i].former = call->args[call->path[i]];
        must((detour->changes[i].path = strdup(paths[i])) != NULL, "hold a path");
    }
    detours = detour;
    return START_AGAIN;
}

static bool put_paths(const struct detour *detour, struct user_regs_struct *registers) {
    uint64_t address = registers->rsp - RED_ZONE;
    for (int i = 0; i < 2; i++) {
        const char *path = detour->changes[i].path;
        if (!path) continue;
        address -= strlen(path) + 1;
        if (!store(detour->thread, address, path, strlen(path) + 1)) return false;
        *argument(registers, detour->changes[i].argument) = address;
    }
    return true;
}

static bool follow(pid_t thread, int status) {
    struct detour **at = detour_of(thread), *detour = *at;
    struct user_regs_struct registers;
    if (!detour || !WIFSTOPPED(status) || ptrace(PTRACE_GETREGS, thread, NULL, &registers) != 0) {
        forget_detour(at);
        return false;
    }
    bool at_call = WSTOPSIG(status) == (SIGTRAP | 0x80), halted = status >> 16 == PTRACE_EVENT_STOP;
    bool goes_on = detour->stage == ENTERING && at_call;
    if (detour->stage == STOPPING && halted && WSTOPSIG(status) == SIGTRAP) {
        goes_on = put_paths(detour, &registers);
        if (!goes_on) registers.rax = -ENOMEM;
    }
    /* A signal ends the detour early, and the call then comes again. */
    bool is_exec = registers.orig_rax == SYS_execve || registers.orig_rax == SYS_execveat;
    bool replaced = at_call && is_exec && !registers.rax;
    for (int i = 0; i < 2 && !goes_on && !replaced; i++)
        if (detour->changes[i].path) *argument(&registers, detour->changes[i].argument) = detour->changes[i].former;
    ptrace(PTRACE_SETREGS, thread, NULL, &registers);
    long pending = at_call || halted ? 0 : WSTOPSIG(status);
    ptrace(goes_on ? PTRACE_SYSCALL : PTRACE_DETACH, thread, NULL, (void *)pending);
    if (goes_on) detour->stage++;
    else forget_detour(at);
    return true;
}
