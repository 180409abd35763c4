/* The writable places, which are folders of the sandbox's disk. Part of supervisor.c. */
#include <limits.h>

static struct place {
    const char *path, *name;
    mode_t mode;
    int descriptor;
} places[] = {
    {"/workspace", "workspace", 0755, -1},
    {"/tmp", "tmp", 01777, -1},
    {"/dev/shm", "shm", 01777, -1},
};

static bool is_dots(const char *name) { return !strcmp(name, ".") || !strcmp(name, ".."); }

static int open_folder(int parent, const char *name) {
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    must(folder >= 0, "open a folder");
    return folder;
}

static void make_places(int disk) {
    must(mkdirat(disk, "fixed", 0755) == 0, "make a folder");
    for (size_t i = 0; i < COUNT(places); i++) {
        const char *name = places[i].name;
        must(mkdirat(disk, name, 0) == 0 && fchmodat(disk, name, places[i].mode, 0) == 0, "make a folder");
    }
}
