/* A command in the workspace: passes its call to the driver and acts out the reply. calls.py gives the
 * format and defines the limits.
 *
 * It starts once for every action, so with BARE it does without the C library, whose start-up would take
 * longer than all the rest.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#define QUOTE(text) #text
#define TEXT(number) QUOTE(number)
#define SYS(call, a, b, c, d) system_call(SYS_##call, (long)(a), (long)(b), (long)(c), (long)(d))

enum { STDOUT = -1, STDERR = -2, EXIT = -3, NO_FILE = -1 };

/* Gives minus the error number on failure. Any fifth argument is 0. */
static long system_call(long number, long a, long b, long c, long d) {
#ifdef BARE
    register long fourth __asm__("r10") = d, fifth __asm__("r8") = 0;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(fifth)
                     : "rcx", "r11", "memory");
    return number;
#else
    long result = syscall(number, a, b, c, d, 0L);
    return result < 0 ? -errno : result;
#endif
}

static const char *name;
static long door;
static bool failed;
/* Holds the request, and then each stretch of the reply. Only the pages in use cost anything. */
static char buffer[MAX_REQUEST + 1];
static size_t filled, taken;

static size_t length(const char *text) {
    size_t size = 0;
    while (text[size]) size++;
    return size;
}

static void copy(void *to, const void *from, size_t size) {
    while (size--) ((char *)to)[size] = ((const char *)from)[size];
}

static bool write_all(long descriptor, const char *data, size_t size) {
    while (size) {
        long done = SYS(write, descriptor, data, size, 0);
        if (done == -EAGAIN) {
            struct pollfd room = {descriptor, POLLOUT, 0};
            SYS(ppoll, &room, 1, 0, 0);
            continue;
        }
        if (done < 0) return false;
        data += done;
        size -= done;
    }
    return true;
}

static void complain(const char *subject, const char *problem) {
    const char *parts[] = {name, ": ", subject, problem, "\n"};
    for (size_t i = 0; i < 5; i++) write_all(2, parts[i], length(parts[i]));
    failed = true;
}

static _Noreturn void leave(long status) {
    for (;;) SYS(exit_group, failed ? REFUSED : status, 0, 0, 0);
}

static _Noreturn void refuse(const char *subject, const char *problem) {
    complain(subject, problem);
    leave(REFUSED);
}

static void put_size(size_t at, int32_t size) { copy(buffer + at, &size, sizeof size); }

static void put_text(const char *text) {
    static size_t total;
    size_t size = length(text);
    if ((total += size) > MAX_TEXT) refuse("", "the arguments are over " TEXT(MAX_TEXT) " bytes in all");
    put_size(filled, size);
    copy(buffer + filled + 4, text, size);
    filled += 4 + size;
}

/* Goes by what a read gives, since a file may grow or, in /proc, state no size. */
static size_t read_file(const char *path, char *into) {
    static size_t total;
    long file = SYS(openat, AT_FDCWD, path, O_RDONLY | O_NONBLOCK, 0), got = 1;
    size_t size = 0, room = MAX_FILES - total < MAX_FILE ? MAX_FILES - total : MAX_FILE;
    while (got > 0 && size <= room) {
        if ((got = SYS(read, file, into + size, room + 1 - size, 0)) < 0) refuse(path, " can't be read");
        size += got;
    }
    if (size > MAX_FILE) refuse(path, " is larger than " TEXT(MAX_FILE) " bytes");
    if ((total += size) > MAX_FILES) refuse("", "the files are larger than " TEXT(MAX_FILES) " bytes in all");
    SYS(close, file, 0, 0, 0);
    return size;
}

static void put_file(const char *path) {
    static struct stat status;
    bool regular = SYS(newfstatat, AT_FDCWD, path, &status, 0) == 0 && S_ISREG(status.st_mode);
    size_t size = regular ? read_file(path, buffer + filled + 4) : 0;
    put_size(filled, regular ? (int32_t)size : NO_FILE);
    filled += 4 + size;
}

static void send_request(int argc, char **argv) {
    static const struct sockaddr_un address = {AF_UNIX, "\0" DOOR_ADDRESS};
    if (argc - 1 > MAX_ARGUMENTS) refuse("", "there are more than " TEXT(MAX_ARGUMENTS) " arguments");
    filled = 4;
    put_text(name);
    for (int i = 1; i < argc; i++) {
        put_text(argv[i]);
        put_file(argv[i]);
    }
    put_size(0, filled);
    door = SYS(socket, AF_UNIX, SOCK_STREAM, 0, 0);
    if (door >= 0 && door <= 2) { /* the caller closed a standard stream */
        long low = door;
        door = SYS(fcntl, low, F_DUPFD, 3, 0);
        SYS(close, low, 0, 0, 0);
    }
    size_t address_size = offsetof(struct sockaddr_un, sun_path) + sizeof DOOR_ADDRESS;
    if (SYS(connect, door, &address, address_size, 0) < 0 || !write_all(door, buffer, filled))
        refuse("", "the bench doesn't answer");
    filled = 0;
}

/* How many bytes of the reply, from 1 to `most`, are at hand from `taken` on. */
static size_t at_hand(uint64_t most) {
    if (taken == filled) {
        long got = SYS(read, door, buffer, 1 << 18, 0);
        if (got <= 0) refuse("", "the reply was cut short");
        taken = 0;
        filled = got;
    }
    return filled - taken < most ? filled - taken : most;
}

static int64_t take_number(void) {
    int64_t number = 0;
    for (size_t i = 0; i < sizeof number; i++) {
        at_hand(1);
        ((char *)&number)[i] = buffer[taken++];
    }
    return number;
}

static bool pass_on(long descriptor, uint64_t size) {
    bool written = true;
    for (size_t step; size; size -= step, taken += step) {
        step = at_hand(size);
        written = written && write_all(descriptor, buffer + taken, step);
    }
    return written;
}

static void write_back(const char *path, uint64_t size) {
    uint64_t too_large = 1ull << (SIGXFSZ - 1); /* a message says more than death by this signal */
    SYS(rt_sigprocmask, SIG_BLOCK, &too_large, 0, sizeof too_large);
    long file = SYS(openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (!pass_on(file, size) || file < 0) complain(path, " can't be written");
    SYS(close, file, 0, 0, 0);
}

/* The file's own name, so that a link to it may have any. */
static const char *command_name(const char *called) {
    static char path[4096];
    const char *base = SYS(readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1) > 0 ? path : called;
    for (const char *at = base; *at; at++)
        if (*at == '/') base = at + 1;
    return base;
}

int main(int argc, char **argv) {
    name = command_name(argc ? argv[0] : "");
    send_request(argc, argv);
    for (;;) {
        int64_t kind = take_number(), size = take_number();
        if (kind == EXIT) leave(size);
        if (kind >= 0) write_back(argv[1 + kind], size);
        else if (!pass_on(kind == STDOUT ? 1 : 2, size)) complain("its output", " can't be written");
    }
}

#ifdef BARE
__asm__(".text\n.globl _start\n_start: mov (%rsp), %edi\n lea 8(%rsp), %rsi\n call main\n");
#endif
