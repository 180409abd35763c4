/* Changes to files that the supervisor makes for a program. Part of isolation.c.
 *
 * Landlock has no say in modes and times, and can't spare one name in a folder from removal.
 */

static int fixed_folder = -1;
static struct stat workspace;

/* Each name among the fixed files is a link in the workspace. */
static void pin_fixed_files(void) {
    for (size_t i = 0; i < COUNT(places); i++) places[i].descriptor = open_folder(AT_FDCWD, places[i].name);
    fixed_folder = open_folder(AT_FDCWD, "fixed");
    DIR *listing = fdopendir(open_folder(fixed_folder, "."));
    must(listing != NULL && fstat(places[0].descriptor, &workspace) == 0, "list a folder");
    char target[LONG_PATH];
    for (struct dirent *entry; (entry = readdir(listing));) {
        if (is_dots(entry->d_name)) continue;
        snprintf(target, sizeof target, "%s/fixed/%s", root, entry->d_name);
        must(symlinkat(target, places[0].descriptor, entry->d_name) == 0, "link a fixed file");
    }
    closedir(listing);
}

static bool is_pinned(int folder, const char *name) {
    struct stat status;
    if (fixed_folder < 0 || fstatat(fixed_folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0) return false;
    return fstat(folder, &status) != 0 || (status.st_dev == workspace.st_dev && status.st_ino == workspace.st_ino);
}

struct name {
    int folder; /* or minus an error number */
    char last[NAME_MAX + 2];
};

/* The folder is held open, so the name that was checked is the name that is changed. */
static struct name changeable_name(const struct call *call, int which) {
    char path[PATH_MAX], real[LONG_PATH];
    struct name name = {fetch_path(call, which, path), ""};
    if (name.folder < 0 || !*path) return (struct name){name.folder ?: -ENOENT, ""};
    as_seen_by(call, folder_of(call, which), path, real);
    char *end = real + strlen(real);
    bool slashed = end[-1] == '/';
    while (end > real + 1 && end[-1] == '/') *--end = 0;
    char *last = strrchr(real, '/') + 1;
    if (strlen(last) > NAME_MAX) return (struct name){-ENAMETOOLONG, ""};
    strcpy(name.last, last);
    *last = 0;
    if ((name.folder = outcome(open(real, O_PATH | O_DIRECTORY))) < 0) return name;
    if (!is_dots(name.last) && is_pinned(name.folder, name.last)) {
        close(name.folder);
        return (struct name){-EBUSY, ""};
    }
    if (slashed) strcat(name.last, "/");
    return name;
}

static long remove_name(const struct call *call) {
    struct name name = changeable_name(call, 0);
    if (name.folder < 0) return name.folder;
    int flags = call->number == SYS_unlinkat ? (int)call->args[2] : call->number == SYS_rmdir ? AT_REMOVEDIR : 0;
    long result = outcome(unlinkat(name.folder, name.last, flags));
    close(name.folder);
    return result;
}

static long move_name(const struct call *call) {
    struct name from = changeable_name(call, 0), to = changeable_name(call, 1);
    unsigned flags = call->number == SYS_renameat2 ? call->args[4] & (RENAME_NOREPLACE | RENAME_EXCHANGE) : 0;
    long result = from.folder < 0 ? from.folder : to.folder;
    if (result >= 0) result = outcome(syscall(SYS_renameat2, from.folder, from.last, to.folder, to.last, flags));
    close(from.folder);
    close(to.folder);
    return result;
}

/* What the path names, if it lies in a writable place; otherwise minus an error number. */
static int open_in_a_place(const char *real, int flags) {
    int file = outcome(open(real, O_PATH | flags));
    if (file < 0 || is_in_a_place(file)) return file;
    close(file);
    return -EPERM;
}

static int changeable_file(const struct call *call, int flags) {
    char path[PATH_MAX] = "", real[LONG_PATH];
    bool named = call->path[0] != NONE && call->args[call->path[0]];
    long error = named ? fetch_path(call, 0, path) : 0;
    if (error || (named && !*path && !(flags & AT_EMPTY_PATH))) return error ?: -ENOENT;
    as_seen_by(call, folder_of(call, 0), path, real);
    return open_in_a_place(real, *path && flags & AT_SYMLINK_NOFOLLOW ? O_NOFOLLOW : 0);
}

static long change_mode(const struct call *call) {
    int file = changeable_file(call, 0);
    if (file < 0) return file;
    long result = outcome(chmod(link_to(file), call->args[call->number == SYS_fchmodat ? 2 : 1] & 01777));
    close(file);
    return result;
}

/* A link keeps its times, since those to the fixed files last from one run to the next. */
static long change_times(const struct call *call) {
    struct timespec times[2];
    struct stat status;
    if (call->args[2] && !fetch(call, call->args[2], times, sizeof times)) return -EFAULT;
    int file = changeable_file(call, call->args[3]);
    if (file < 0) return file;
    bool is_link = fstat(file, &status) != 0 || S_ISLNK(status.st_mode);
    long result = is_link ? 0 : outcome(utimensat(AT_FDCWD, link_to(file), call->args[2] ? times : NULL, 0));
    close(file);
    return result;
}
