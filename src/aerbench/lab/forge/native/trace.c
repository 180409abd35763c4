/* Linked into the coverage build. It marks each basic block that runs, and can record how it was called.
 *
 * AER_TRACE names a file with a bit for every four bytes of code. It is mapped, so a crash loses nothing.
 * AER_RECORD names a folder that gets two files for each run of the program AER_NAME; recording.py reads them.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define MOST_BYTES 65536
#define WAIT_MILLISECONDS 1000

extern char __executable_start, etext;
static unsigned char *marks;
static char buffer[MOST_BYTES];

void __sanitizer_cov_trace_pc(void) {
    size_t at = (char *)__builtin_return_address(0) - &__executable_start;
    if (marks && at < (size_t)(&etext - &__executable_start)) marks[at >> 5] |= 1 << (at >> 2 & 7);
}

static void trace(const char *path) {
    size_t size = (&etext - &__executable_start) / 32 + 1;
    int file = open(path, O_RDWR | O_CREAT, 0644);
    if (file < 0 || ftruncate(file, size)) return;
    void *mapped = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    marks = mapped == MAP_FAILED ? NULL : mapped;
    close(file);
}

static void put(FILE *record, char kind, const char *data, size_t size) {
    fprintf(record, "%c%zu:", kind, size);
    fwrite(data, 1, size, record);
}

static void put_file(FILE *record, const char *path) {
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode) || status.st_size > MOST_BYTES) return;
    int file = open(path, O_RDONLY);
    ssize_t size = read(file, buffer, sizeof buffer);
    if (size >= 0) put(record, 'f', buffer, size);
    close(file);
}

/* The program then reads the copy. */
static void keep_input(const char *path) {
    int copy = open(path, O_RDWR | O_CREAT, 0644);
    struct pollfd input = {0, POLLIN, 0};
    ssize_t size, total = 0;
    while (total < 64 * MOST_BYTES && poll(&input, 1, WAIT_MILLISECONDS) > 0 &&
           (size = read(0, buffer, sizeof buffer)) > 0)
        total += write(copy, buffer, size);
    lseek(copy, 0, SEEK_SET);
    dup2(copy, 0);
    close(copy);
}

static void record(const char *folder, char **argv, char **environment) {
    char path[4200] = "";
    const char *name = getenv("AER_NAME");
    if (!name || readlink("/proc/self/exe", path, 4096) < 0 || strcmp(strrchr(path, '/') + 1, name)) return;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    snprintf(path, 4096, "%s/%012ld%09ld", folder, (long)now.tv_sec, now.tv_nsec);
    FILE *file = fopen(path, "w");
    if (!file) return;
    if (getcwd(buffer, sizeof buffer)) put(file, 'c', buffer, strlen(buffer));
    for (; *environment; environment++) put(file, 'e', *environment, strlen(*environment));
    while (*++argv) {
        put(file, 'a', *argv, strlen(*argv));
        put_file(file, *argv);
    }
    fclose(file);
    keep_input(strcat(path, ".in"));
}

__attribute__((constructor(101))) static void begin(int argc, char **argv, char **environment) {
    if (getenv("AER_TRACE")) trace(getenv("AER_TRACE"));
    if (getenv("AER_RECORD") && argc) record(getenv("AER_RECORD"), argv, environment);
}
