/* The Landlock domains. Part of isolation.c. The numbers are the kernel's, and missing from older headers. */

enum { CREATE_RULESET = 444, ADD_RULE, RESTRICT_SELF };
enum {
    EXECUTE = 1 << 0, WRITE_FILE = 1 << 1, READ_FILE = 1 << 2, READ_FOLDER = 1 << 3,
    REMOVE = 3 << 4, MAKE_DEVICE = 1 << 6 | 1 << 11, MAKE = 0xf << 7 | 1 << 12, MOVE = 1 << 13,
    TRUNCATE = 1 << 14, CONTROL_DEVICE = 1 << 15, ALL_FILE_RIGHTS = (1 << 16) - 1,
    READ = EXECUTE | READ_FILE | READ_FOLDER,
};
enum { ALL_TCP = 3, ABSTRACT_SOCKETS = 1, SIGNALS = 2 };

static int new_domain(uint64_t files, uint64_t network, uint64_t scopes) {
    uint64_t handled[] = {files, network, scopes};
    int domain = syscall(CREATE_RULESET, handled, sizeof handled, 0);
    must(domain >= 0, "make a Landlock domain");
    return domain;
}

/* A path that has gone since the plan was made is left out. */
static void grant(int domain, const char *path, uint64_t rights) {
    struct __attribute__((packed)) { uint64_t rights; int32_t entry; } rule = {rights, -1};
    struct stat status;
    if ((rule.entry = open(path, O_PATH | O_NOFOLLOW)) < 0) return;
    if (fstat(rule.entry, &status) == 0 && !S_ISDIR(status.st_mode)) rule.rights &= ~READ_FOLDER;
    must(syscall(ADD_RULE, domain, 1, &rule, 0) == 0, "add a Landlock rule");
    close(rule.entry);
}

static void enter_domain(int domain) {
    must(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0, "forbid new privileges");
    must(syscall(RESTRICT_SELF, domain, 0) == 0, "enter a Landlock domain");
    close(domain);
}

/* Whoever goes on from here calls kill(-1), which would otherwise end all of the user's processes. */
static void enter_signal_scope(int domain) {
    enter_domain(domain);
    must(kill(getppid(), 0) != 0 && errno == EPERM, "keep its signals from the host's processes");
}

/* A domain that says nothing of moving files may forbid it to those within. */
static void enter_keepers_domain(void) {
    int domain = new_domain(MOVE, 0, SIGNALS);
    grant(domain, "/", MOVE);
    enter_signal_scope(domain);
}

/* It bounds what the supervisor removes, renames and binds for a program. */
static void enter_supervisors_domain(void) {
    int domain = new_domain(REMOVE | MAKE | MAKE_DEVICE | MOVE, ALL_TCP, SIGNALS | ABSTRACT_SOCKETS);
    for (size_t i = 0; i < COUNT(places); i++) grant(domain, places[i].name, REMOVE | MAKE | MOVE);
    enter_signal_scope(domain);
}

/* Commands remove nothing themselves: a right to do so in the workspace would cover the fixed files' names. */
static int domain_of_commands(void) {
    int domain = new_domain(ALL_FILE_RIGHTS, ALL_TCP, SIGNALS | ABSTRACT_SOCKETS);
    for (size_t i = 0; i < COUNT(places); i++)
        grant(domain, places[i].name, READ | WRITE_FILE | TRUNCATE | MAKE | MOVE);
    grant(domain, "fixed", READ);
    grant(domain, "view", READ);
    EACH_WORD(word) {
        if (*word == READABLE) grant(domain, word + 1, READ);
        if (*word == DEVICE) grant(domain, word + 1, READ_FILE | WRITE_FILE | CONTROL_DEVICE);
    }
    return domain;
}
