/* The writable places as folders of one tmpfs, so that one limit covers them all. Part of isolation.c. */
#include <sys/mount.h>

#define NOBODY 65534
#define DISK "/aer/disk"
#define DISK_FLAGS (MS_NOSUID | MS_NODEV | MS_NOATIME)

static int make_disk(const char *options) {
    must(unshare(CLONE_NEWNS) == 0, "make a mount namespace");
    must(mount("tmpfs", DISK, "tmpfs", DISK_FLAGS, options) == 0, "mount the workspace");
    int disk = open_folder(AT_FDCWD, DISK);
    make_places(disk);
    for (size_t i = 0; i < COUNT(places) && getuid() == 0; i++)
        must(fchownat(disk, places[i].name, NOBODY, NOBODY, 0) == 0, "give the workspace to user 65534");
    return disk;
}

/* A mount point can't be removed or renamed, even by the owner of its folder. */
static void pin(int from, const char *name, const char *place) {
    char source[32], target[PATH_MAX];
    struct stat status;
    int entry = openat(from, name, O_PATH | O_NOFOLLOW); /* by descriptor, since it may be a link */
    must(entry >= 0 && fstat(entry, &status) == 0, "find a fixed file");
    snprintf(source, sizeof source, "/proc/self/fd/%d", entry);
    snprintf(target, sizeof target, "%s/%s", place, name);
    int made = S_ISDIR(status.st_mode) ? mkdir(target, 0755) : mknod(target, S_IFREG | 0644, 0);
    must(made == 0 && mount(source, target, NULL, MS_BIND | MS_REC, NULL) == 0, "mount a fixed file");
    close(entry);
}

static void pin_all(int from, const char *place) {
    DIR *listing = fdopendir(from);
    must(listing != NULL, "list a folder");
    for (struct dirent *entry; (entry = readdir(listing));)
        if (!is_dots(entry->d_name)) pin(from, entry->d_name, place);
    closedir(listing);
}

static void make_read_only(const char *path, unsigned long flags) {
    must(mount(NULL, path, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | flags, NULL) == 0, "protect a folder");
}

static void mount_places(void) {
    make_read_only("/dev/pts", MS_NOSUID | MS_NOEXEC); /* bubblewrap's way would also disable the terminals */
    for (size_t i = 0; i < COUNT(places); i++) {
        struct place *place = &places[i];
        int covered = open_folder(AT_FDCWD, place->path); /* holds the view's mounts, such as /tmp/agent */
        char on_disk[32];
        snprintf(on_disk, sizeof on_disk, DISK "/%s", place->name);
        must(mount(on_disk, place->path, NULL, MS_BIND, NULL) == 0, "mount a writable folder");
        pin_all(covered, place->path);
        place->descriptor = open_folder(AT_FDCWD, place->path);
    }
    /* A bind mount is read-only if its source is. */
    const char *fixed = DISK "/fixed";
    must(mount(fixed, fixed, NULL, MS_BIND, NULL) == 0, "mount the fixed files");
    make_read_only(fixed, DISK_FLAGS);
    pin_all(open_folder(AT_FDCWD, fixed), places[0].path);
    must(umount2(DISK, MNT_DETACH) == 0 && chdir(places[0].path) == 0, "enter the workspace");
}
