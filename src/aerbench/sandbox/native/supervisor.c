/* The parent of a sandbox's processes: starts commands, keeps their output, and ends them at their limits.
 *
 * usage: supervisor MEMORY PROCESSES FILE_BYTES OUTPUT_BYTES DISK_OPTIONS PORT
 *
 * Descriptor 0 carries commands. Descriptor 1 carries one-byte questions, which are answered even while a
 * command runs. channel.py is the other end of both. When either closes this process ends, and every other
 * process of the sandbox with it. ISOLATION names the file that says how they are kept in.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define UNUSED __attribute__((unused))
#define COUNT(array) (sizeof(array) / sizeof *(array))

static void must(bool done, const char *what) {
    if (done) return;
    dprintf(2, "supervisor: can't %s: %s\n", what, strerror(errno));
    _exit(1);
}

struct launch;

/* What each kind of isolation defines. */
static int make_disk(const char *options);
static int open_door(void);
static int open_port(uint16_t port);
static void isolate(void); /* after it, kill(-1) reaches the sandbox's processes and no others */
static pid_t spawn(const struct launch *launch, int input);
static bool is_inside(pid_t pid);
static bool is_pinned(int folder, const char *name);
static bool disk_overflows(void);
static bool answer_call(const struct pollfd *caller); /* false once no process can call there */
static bool follow(pid_t pid, int status);            /* true for a stop that it has dealt with */

#include "confine.c"
#include "output.c"
#include "places.c"
#include "usage.c"
#include "wipe.c"
#include "wire.c"

#define WATCH_SECONDS 0.05

/* Past OUT and ERR come the pipes of finished commands that background processes still hold, and
 * the descriptors on which their system calls arrive. */
enum { COMMANDS, QUESTIONS, CHILDREN, OUT, ERR, LEFTOVERS };
static struct pollfd watched[2048];
static bool carries_calls[COUNT(watched)];
static size_t watched_count = LEFTOVERS;

static struct { uint64_t memory, processes, file_bytes; } limits;
static struct output outputs[2];
static bool populated;
static double next_watch;

static struct {
    bool active, alone;
    pid_t pid; /* 0 once it has ended */
    int status, stopped, write_ends[2];
    double started, deadline, cpu_deadline;
} command;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static void watch(int descriptor, bool calls) {
    if (watched_count == COUNT(watched)) {
        close(descriptor);
        return;
    }
    carries_calls[watched_count] = calls;
    watched[watched_count++] = (struct pollfd){descriptor, POLLIN, 0};
}

static void reap(int flags) {
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, flags | __WALL)) > 0) {
        if (follow(pid, status)) continue;
        if (WIFSTOPPED(status)) { /* it asked its parent to trace it */
            long pending = (WSTOPSIG(status) & 0x7f) == SIGTRAP ? 0 : WSTOPSIG(status);
            ptrace(PTRACE_DETACH, pid, NULL, (void *)pending);
        } else if (pid == command.pid) {
            command.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
            command.pid = 0;
        }
    }
    populated = pid == 0;
}

static void end_all(int reason) {
    if (!populated) return;
    if (command.pid) command.stopped = reason;
    kill(-1, SIGKILL);
    reap(0);
}

static double cpu_so_far(void) { return measure(populated).cpu_seconds; }

static void take_streams(int input) {
    dup2(input, 0);
    dup2(command.write_ends[0], 1);
    dup2(command.write_ends[1], 2);
}

/* May share the supervisor's memory, so it changes none. */
static _Noreturn void become(const struct launch *launch) {
    char **argv = launch->argv;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setsid();
    limit(RLIMIT_DATA, limits.memory);
    if (!*launch->folder || chdir(launch->folder) == 0) execvpe(argv[0], argv, launch->environment);
    int status = errno == ENOENT ? 127 : 126;
    char message[512];
    int size = snprintf(message, sizeof message, "%.300s: %s\n", argv[0], strerror(errno));
    _exit(write(2, message, size) < 0 ? 126 : status);
}

#include ISOLATION

/* A file with no name, since a pipe would have to be fed. Descriptor 0 is /dev/null. */
static int input_of(const char *data, size_t size) {
    if (!size) return 0;
    int file = openat(places[1].descriptor, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, 0444);
    must(file >= 0 && pwrite(file, data, size, 0) == (ssize_t)size, "keep a command's input");
    return file;
}

static void start(void) {
    struct order order;
    struct launch launch = receive_order(watched[COMMANDS].fd, &order);
    if (*launch.folder) mkdirat(places[0].descriptor, launch.folder, 0755);
    int input = input_of(launch.input, order.input_size);
    for (int i = 0; i < 2; i++) {
        int ends[2];
        must(pipe2(ends, O_CLOEXEC) == 0, "make a pipe");
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
        watched[OUT + i].fd = ends[0];
        command.write_ends[i] = ends[1]; /* held to the end, which saves waking for each hang-up */
        outputs[i].total = 0;
    }
    command.active = true;
    command.alone = order.alone;
    command.stopped = NOT_STOPPED;
    command.cpu_deadline = order.cpu_seconds < 0 ? -1 : cpu_so_far() + order.cpu_seconds;
    command.started = now();
    command.deadline = command.started + order.seconds;
    if (!populated) next_watch = command.started + WATCH_SECONDS;
    command.pid = spawn(&launch, input);
    must(command.pid > 0, "start a process");
    populated = true;
    if (input) close(input);
    free(launch.argv);
}

static void finish(void) {
    double seconds = now() - command.started;
    if (command.alone) end_all(NOT_STOPPED);
    for (int i = 0; i < 2; i++) {
        struct pollfd *stream = &watched[OUT + i];
        keep_waiting_output(&outputs[i], stream->fd);
        close(command.write_ends[i]);
        if (populated && watched_count < COUNT(watched) / 2) watch(stream->fd, false);
        else close(stream->fd);
        stream->fd = -1;
    }
    struct report report = {command.status, command.stopped, seconds, {outputs[0].total, outputs[1].total}};
    send_report(watched[COMMANDS].fd, &report, outputs);
    command.active = false;
}

static void answer(void) {
    char question;
    receive(watched[QUESTIONS].fd, &question, 1);
    if (question == STOP || question == WIPE) end_all(NOT_STOPPED);
    if (question == TIME_UP) end_all(STOPPED_TIME);
    if (question == WIPE)
        for (size_t i = 0; i < COUNT(places); i++) wipe(places[i].descriptor, places[i].mode);
    double cpu_seconds = question == CPU ? cpu_so_far() : 0;
    send_parts(watched[QUESTIONS].fd, &(struct iovec){&cpu_seconds, sizeof cpu_seconds}, 1);
}

static void enforce_limits(void) {
    double time = now();
    if (command.pid && time >= command.deadline) end_all(STOPPED_TIME);
    if (!populated || time < next_watch) return;
    struct usage usage = measure(true);
    if (command.pid && command.cpu_deadline >= 0 && usage.cpu_seconds >= command.cpu_deadline)
        end_all(STOPPED_CPU);
    else if (usage.resident_bytes > limits.memory && held_bytes() > limits.memory)
        end_all(STOPPED_MEMORY);
    else if (disk_overflows())
        end_all(STOPPED_DISK);
    next_watch = now() + WATCH_SECONDS;
}

static int milliseconds_to_wait(void) {
    if (!populated) return -1;
    double left = (command.pid && command.deadline < next_watch ? command.deadline : next_watch) - now();
    return left > 0 ? (int)(left * 1000) + 1 : 0;
}

static void serve(void) {
    if (poll(watched, watched_count, milliseconds_to_wait()) < 0) return;
    for (size_t i = watched_count; i-- > LEFTOVERS;)
        if (watched[i].revents && !(carries_calls[i] ? answer_call(&watched[i]) : discard_output(watched[i].fd))) {
            close(watched[i].fd);
            watched[i] = watched[--watched_count];
            carries_calls[i] = carries_calls[watched_count];
        }
    for (int i = 0; i < 2; i++)
        if (watched[OUT + i].revents) keep_output(&outputs[i], watched[OUT + i].fd);
    if (watched[CHILDREN].revents) {
        struct signalfd_siginfo signals[2];
        if (read(watched[CHILDREN].fd, signals, sizeof signals) > 0) reap(WNOHANG);
    }
    if (watched[COMMANDS].revents) start();
    if (watched[QUESTIONS].revents) answer();
    enforce_limits();
    if (command.active && !command.pid) finish();
}

static void take_descriptors(void) {
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_SETMASK, &children, NULL);
    for (size_t i = 0; i < LEFTOVERS; i++) watched[i] = (struct pollfd){-1, POLLIN, 0};
    watched[COMMANDS].fd = fcntl(0, F_DUPFD_CLOEXEC, 3);
    watched[QUESTIONS].fd = fcntl(1, F_DUPFD_CLOEXEC, 3);
    watched[CHILDREN].fd = signalfd(-1, &children, SFD_CLOEXEC | SFD_NONBLOCK);
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    must(watched[CHILDREN].fd >= 0 && dup2(null, 0) == 0 && dup2(null, 1) == 1, "set up its descriptors");
    close(null);
}

int main(int argc, char **argv) {
    must(argc == 7, "read its arguments");
    limits.memory = strtoull(argv[1], NULL, 10);
    limits.processes = strtoull(argv[2], NULL, 10);
    limits.file_bytes = strtoull(argv[3], NULL, 10);
    for (int i = 0; i < 2; i++) outputs[i] = new_output(strtoull(argv[4], NULL, 10));
    forget_inheritance();
    int disk = make_disk(argv[5]);
    take_descriptors();

    /* The driver fills in the fixed files, and then asks its first question. */
    hand_over(watched[QUESTIONS].fd, disk, open_door(), open_port(atoi(argv[6])));
    must(poll(&watched[QUESTIONS], 1, -1) == 1, "wait for the driver");
    isolate();
    for (;;) serve();
}
