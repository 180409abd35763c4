/* Where each path of the sandbox lies on the host. Part of isolation.c.
 *
 * Routes make the sandbox look like bubblewrap's. They keep nothing out: the domains do.
 */

/* The first letter of each word of the plan. plan.py says what they mean. */
enum { ROOT = 'F', DISK_BYTES = 'B', VARIABLE = 'E', READABLE = 'R', DEVICE = 'D' };
enum { HOST = 'H', LISTED = 'L', MADE_UP = 'M' };

#define LONG_PATH (2 * PATH_MAX)

static struct { char *words, *end; } plan;
static const char *root;
static uint64_t disk_bytes;

static struct route {
    const char *path, *folder; /* the folder of the root that stands for the path; none for the host's own */
    size_t size;
    char kind;
} *routes;
static size_t route_count;

#define EACH_WORD(word) for (char *word = plan.words; word < plan.end; word += strlen(word) + 1)

static void add_route(char kind, const char *path, const char *folder) {
    routes = realloc(routes, (route_count + 1) * sizeof *routes);
    must(routes != NULL, "hold its routes");
    routes[route_count++] = (struct route){path, folder, strlen(path), kind};
}

static void read_plan(size_t size) {
    must((plan.words = malloc(size)) != NULL, "hold its plan");
    receive(0, plan.words, size);
    plan.end = plan.words + size;
    int made_up = 0;
    char *folder;
    for (size_t i = 0; i < COUNT(places); i++) add_route(0, places[i].path, places[i].name);
    EACH_WORD(word) {
        if (*word == ROOT) add_route(HOST, root = word + 1, NULL);
        if (*word == DISK_BYTES) disk_bytes = strtoull(word + 1, NULL, 10);
        if (*word == VARIABLE) putenv(word + 1);
        if (*word == HOST || *word == LISTED) add_route(*word, word + 1, NULL);
        if (*word != MADE_UP) continue;
        must(asprintf(&folder, "view/%d", made_up++) > 0, "hold its routes");
        add_route(MADE_UP, word + 1, folder);
    }
}

/* What follows `folder` in `path`, or NULL if the path isn't at or under it. */
static const char *within(const char *path, const char *folder) {
    size_t size = strlen(folder);
    return !strncmp(path, folder, size) && (!path[size] || path[size] == '/') ? path + size : NULL;
}

/* Every absolute path has one. */
static const struct route *route_of(const char *path) {
    const struct route *best = NULL;
    for (const struct route *route = routes; route < routes + route_count; route++)
        if ((!best || route->size > best->size) && within(path, route->path)) best = route;
    return best;
}

/* The route that was taken, or NULL for a path that stays as it is. */
static const struct route *reroute(const char *path, char real[LONG_PATH]) {
    while (path[0] == '/' && path[1] == '/') path++;
    const struct route *route = *path == '/' ? route_of(path) : NULL;
    if (!route || !route->folder) {
        strcpy(real, path);
        return NULL;
    }
    snprintf(real, LONG_PATH, "%s/%s%s", root, route->folder, path + route->size);
    return route;
}

static const char *link_to(int descriptor) {
    static char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return link;
}

/* Empty where the kernel can't say. */
static const char *path_of(int descriptor) {
    static char path[PATH_MAX + 1];
    ssize_t size = readlink(link_to(descriptor), path, PATH_MAX);
    path[size > 0 ? size : 0] = 0;
    return path;
}

static bool is_in_a_place(int descriptor) {
    const char *rest = within(path_of(descriptor), root);
    for (size_t i = 0; rest && *rest && i < COUNT(places); i++)
        if (within(rest + 1, places[i].name)) return true;
    return false;
}
