/* CPU time and memory of all the sandbox's processes, from /proc. Part of supervisor.c. */

struct usage {
    double cpu_seconds;
    uint64_t resident_bytes; /* quick to find, but it counts a shared page once for each process */
};

struct process {
    int live_thread; /* a process shows no memory under its own number once its first thread has ended */
    uint64_t ticks, pages, threads;
};

static bool read_proc(int pid, const char *file, char *text, size_t size) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, file);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    ssize_t got = read(descriptor, text, size - 1);
    close(descriptor);
    text[got > 0 ? got : 0] = 0;
    return got > 0;
}

static int last_thread(int pid) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *listing = opendir(path);
    if (!listing) return pid;
    for (struct dirent *entry; (entry = readdir(listing));)
        if (!is_dots(entry->d_name)) pid = atoi(entry->d_name);
    closedir(listing);
    return pid;
}

static bool read_process(int pid, struct process *process) {
    char text[1024];
    if (!read_proc(pid, "stat", text, sizeof text)) return false;
    char *at = strrchr(text, ')'); /* the name before it may hold anything */
    if (!at) return false;
    char state = at[2];
    uint64_t field[25] = {0}; /* numbered as in proc(5) */
    at += 3;
    for (size_t i = 4; i < COUNT(field); i++) field[i] = strtoull(at, &at, 10);
    *process = (struct process){pid, field[14] + field[15] + field[16] + field[17], field[24], field[20]};
    int thread = state == 'Z' && field[20] > 1 ? last_thread(pid) : pid;
    return thread == pid || read_process(thread, process);
}

static bool next_process(DIR *listing, struct process *process) {
    for (struct dirent *entry; (entry = readdir(listing));) {
        int pid = atoi(entry->d_name);
        if (pid > 0 && is_inside(pid) && read_process(pid, process)) return true;
    }
    return false;
}

static DIR *list_processes(void) {
    DIR *listing = opendir("/proc");
    must(listing != NULL, "list the processes");
    return listing;
}

static struct usage sample(bool any_alive) {
    struct rusage ended;
    getrusage(RUSAGE_CHILDREN, &ended);
    double microseconds = ended.ru_utime.tv_usec + ended.ru_stime.tv_usec;
    struct usage usage = {ended.ru_utime.tv_sec + ended.ru_stime.tv_sec + microseconds / 1e6, 0};
    if (!any_alive) return usage;
    DIR *listing = list_processes();
    for (struct process process; next_process(listing, &process);) {
        usage.cpu_seconds += (double)process.ticks / sysconf(_SC_CLK_TCK);
        usage.resident_bytes += process.pages * sysconf(_SC_PAGESIZE);
    }
    closedir(listing);
    return usage;
}

/* The kernel forgets the time of a child whose parent ignores SIGCHLD, so what was seen of it is kept. */
static struct usage measure(bool any_alive) {
    static double previous, forgotten;
    struct usage usage = sample(any_alive);
    /* A child that is reaped during a sample is missed by it, which is no loss. */
    for (int tries = 0; tries < 3 && usage.cpu_seconds < previous; tries++) usage = sample(any_alive);
    if (usage.cpu_seconds < previous) forgotten += previous - usage.cpu_seconds;
    previous = usage.cpu_seconds;
    usage.cpu_seconds += forgotten;
    return usage;
}

static uint64_t bytes_after(const char *text, const char *label) {
    const char *at = strstr(text, label);
    return at ? strtoull(at + strlen(label), NULL, 10) * 1024 : 0;
}

/* Memory that no file of the host backs, with each shared page counted once. Slow. */
static uint64_t held_bytes(void) {
    uint64_t total = 0;
    char text[4096];
    DIR *listing = list_processes();
    for (struct process process; next_process(listing, &process);) {
        if (read_proc(process.live_thread, "smaps_rollup", text, sizeof text) && strstr(text, "Pss_Anon:"))
            total += bytes_after(text, "Pss_Anon:") + bytes_after(text, "Pss_Shmem:");
        else if (read_proc(process.live_thread, "status", text, sizeof text))
            total += bytes_after(text, "\nRssAnon:") + bytes_after(text, "\nRssShmem:");
    }
    closedir(listing);
    return total;
}
