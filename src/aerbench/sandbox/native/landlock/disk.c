/* The disk limit, kept by adding up the files, since there is no file system to fill. Part of isolation.c. */
#include <sys/statvfs.h>

#define DEEPEST 1000
#define UNKNOWN (UINT64_MAX / 2)
#define SMALLEST_FILE 4096
#define SURVEY_SHARE 20 /* surveys take about one part in this many of the time */

static bool disk_is_full;
static double next_survey;
static uint64_t surveyed_bytes, free_at_survey;

static uint64_t room_taken(const struct stat *status) {
    uint64_t bytes = status->st_blocks * 512;
    return bytes > SMALLEST_FILE ? bytes : SMALLEST_FILE;
}

/* No name or mode changes meanwhile, since the supervisor makes those changes. Stops early far past the limit. */
static void add_folder(int parent, const char *name, mode_t mode, int depth, uint64_t *total) {
    bool closed = (mode & 0500) != 0500;
    if (closed) fchmodat(parent, name, mode | 0500, 0);
    int folder = depth < DEEPEST ? openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW) : -1;
    DIR *listing = folder < 0 ? NULL : fdopendir(folder);
    if (!listing) *total = UNKNOWN;
    struct stat status;
    for (struct dirent *entry; *total < UNKNOWN && (entry = readdir(listing));) {
        if (is_dots(entry->d_name) || (depth == 0 && is_pinned(folder, entry->d_name))) continue;
        if (fstatat(folder, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
        *total += room_taken(&status);
        if (S_ISDIR(status.st_mode)) add_folder(folder, entry->d_name, status.st_mode, depth + 1, total);
    }
    if (listing) closedir(listing);
    if (closed) fchmodat(parent, name, mode, 0);
}

/* Files that are open and have no name. */
static uint64_t nameless_bytes(void) {
    ino_t seen[256];
    size_t seen_count = 0;
    uint64_t total = 0;
    char path[64];
    struct stat status;
    DIR *processes = list_processes();
    for (struct process process; next_process(processes, &process);) {
        snprintf(path, sizeof path, "/proc/%d/fd", process.live_thread);
        DIR *listing = opendir(path);
        for (struct dirent *entry; listing && (entry = readdir(listing));) {
            if (fstatat(dirfd(listing), entry->d_name, &status, 0) != 0) continue;
            if (status.st_nlink || status.st_dev != workspace.st_dev) continue;
            size_t at = 0;
            while (at < seen_count && seen[at] != status.st_ino) at++;
            if (at < seen_count) continue;
            if (seen_count < COUNT(seen)) seen[seen_count++] = status.st_ino;
            total += room_taken(&status);
        }
        if (listing) closedir(listing);
    }
    closedir(processes);
    return total;
}

static uint64_t free_bytes(void) {
    struct statvfs status;
    return fstatvfs(places[0].descriptor, &status) == 0 ? (uint64_t)status.f_bfree * status.f_frsize : 0;
}

static void survey_disk(void) {
    double started = now();
    char path[LONG_PATH];
    struct stat status;
    free_at_survey = free_bytes();
    surveyed_bytes = populated ? nameless_bytes() : 0;
    for (size_t i = 0; i < COUNT(places) && fstat(places[i].descriptor, &status) == 0; i++) {
        snprintf(path, sizeof path, "%s/%s", root, places[i].name);
        add_folder(AT_FDCWD, path, status.st_mode, 0, &surveyed_bytes);
    }
    disk_is_full = surveyed_bytes > disk_bytes;
    next_survey = now() + SURVEY_SHARE * (now() - started);
}

/* Past the limit and still growing. A command that only removes files is left to do so. */
static bool disk_overflows(void) {
    uint64_t before = surveyed_bytes;
    bool may_be_full = before + free_at_survey > disk_bytes + free_bytes();
    if (!may_be_full && now() < next_survey) return false;
    survey_disk();
    return disk_is_full && (surveyed_bytes > before || surveyed_bytes >= UNKNOWN);
}
