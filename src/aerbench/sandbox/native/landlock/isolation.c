/* The supervisor with no namespace: Landlock and seccomp keep the programs in.
 *
 * There are three Landlock domains, each within the last: the keeper's, the supervisor's, and one for each
 * command. A process can signal and trace only within its own.
 *
 * Some of a command's system calls come to the supervisor first. It either lets one go on, and then Landlock
 * judges it, or makes the call itself from its own copy of the arguments. So nothing rests on memory that a
 * program could change after it was read.
 */
#ifndef __x86_64__
#error "the Landlock sandbox needs x86-64"
#endif

#include "routes.c"
#include "domains.c"
#include "keeper.c"
#include "caller.c"
#include "detours.c"
#include "changes.c"
#include "processes.c"
#include "paths.c"
#include "sockets.c"
#include "disk.c"
#include "calls.c"

static int command_domain;

/* The options are the size of the plan, which comes before the first command. */
static int make_disk(const char *options) {
    read_plan(strtoull(options, NULL, 10));
    int disk = start_keeper();
    make_places(disk);
    must(mkdirat(disk, "view", 0755) == 0 && fchdir(disk) == 0, "make a folder");
    return disk;
}

static void isolate(void) {
    pin_fixed_files();
    command_domain = domain_of_commands();
    confine(limits.file_bytes);
    enter_supervisors_domain();
    end_with_keeper();
    filter_calls(refusals, COUNT(refusals), 0);
}

/* Until it is confined and holds nothing of the supervisor's, no other process can reach its memory. */
static _Noreturn void enter_command(const struct launch *launch, int input, int line) {
    must(fchdir(places[0].descriptor) == 0 || chdir(root) == 0, "enter the workspace"); /* it may be closed */
    if (disk_is_full) limit(RLIMIT_FSIZE, 0);
    enter_domain(command_domain);
    send_descriptor(line, divert_calls());
    take_streams(input);
    must(syscall(CLOSE_RANGE, 3, ~0u, 0) == 0 && prctl(PR_SET_DUMPABLE, 1, 0, 0, 0) == 0, "start a command");
    become(launch);
}

static pid_t spawn(const struct launch *launch, int input) {
    int line[2];
    must(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) == 0, "make a socket");
    if (disk_is_full || now() >= next_survey) survey_disk();
    threads_at_most = populated ? threads_at_most + 1 : 1;
    pid_t pid = fork();
    if (pid == 0) enter_command(launch, input, line[1]);
    close(line[1]);
    int calls = receive_descriptor(line[0]);
    close(line[0]);
    ioctl(calls, SET_NOTIFY_FLAGS, WAKE_ON_SAME_CORE);
    watch(calls, true);
    return pid;
}
