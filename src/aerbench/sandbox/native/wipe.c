/* Emptying a writable place, when no other process is left to change it. Part of supervisor.c.
 *
 * Nothing here descends. A folder's subfolders are moved to the top under numbered names and emptied in
 * their turn, so that nesting of any depth costs no stack, no descriptors and linear time.
 */
#define SET_INODE_FLAGS _IOW('f', 2, long) /* linux/fs.h clashes with sys/mount.h in some C libraries */

struct wiping {
    int top;
    unsigned long moved;
};

static const char *numbered(char name[32], unsigned long number) {
    snprintf(name, 32, ".wipe-%lu", number);
    return name;
}

/* False for a folder that still holds something, which is left open to us. Mount points stay. */
static bool remove_leaf(int folder, const char *name) {
    if (unlinkat(folder, name, 0) == 0 || errno == EBUSY || errno == ENOENT) return true;
    if (unlinkat(folder, name, AT_REMOVEDIR) == 0 || errno == EBUSY) return true;
    must(errno == ENOTEMPTY && fchmodat(folder, name, 0700, 0) == 0, "remove a file");
    return false;
}

static void move_to_top(struct wiping *wiping, int folder, const char *name) {
    for (char fresh[32];;) {
        numbered(fresh, wiping->moved++);
        if (syscall(SYS_renameat2, folder, name, wiping->top, fresh, RENAME_NOREPLACE) == 0) return;
        must(errno == EEXIST, "move a folder");
    }
}

static void remove_entry(struct wiping *wiping, const char *name) {
    while (!remove_leaf(wiping->top, name)) {
        int folder = open_folder(wiping->top, name);
        DIR *listing = fdopendir(folder);
        must(listing != NULL, "list a folder");
        for (struct dirent *entry; (entry = readdir(listing));)
            if (!is_dots(entry->d_name) && !remove_leaf(folder, entry->d_name))
                move_to_top(wiping, folder, entry->d_name);
        closedir(listing);
    }
}

/* The owner of a folder can leave a message in its mode, flags and times. */
static void reset_attributes(int folder, mode_t mode) {
    must(fchmod(folder, mode) == 0, "reset a folder's mode");
    ioctl(folder, SET_INODE_FLAGS, &(long){0});
    futimens(folder, NULL);
}

static void wipe(int top, mode_t mode) {
    reset_attributes(top, mode);
    struct wiping wiping = {top, 0};
    DIR *listing = fdopendir(open_folder(top, "."));
    must(listing != NULL, "list a folder");
    for (struct dirent *entry; (entry = readdir(listing));)
        if (!is_dots(entry->d_name) && !is_pinned(top, entry->d_name)) remove_entry(&wiping, entry->d_name);
    closedir(listing);
    char name[32];
    for (unsigned long next = 0; next < wiping.moved; next++) remove_entry(&wiping, numbered(name, next));
}
