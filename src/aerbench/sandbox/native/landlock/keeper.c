/* The supervisor's parent. However the supervisor ends, it ends every process and removes the sandbox's
 * folder, as the kernel does for a namespace. Part of isolation.c.
 */

static _Noreturn void keep(pid_t supervisor, int disk) {
    int status = 0;
    close(0);
    close(1);
    while (supervisor > 0 && waitpid(supervisor, &status, 0) < 0 && errno == EINTR) {}
    kill(-1, SIGKILL);
    while (waitpid(-1, NULL, __WALL) > 0) {}
    wipe(disk, 0700);
    must(rmdir(root) == 0, "remove its folder");
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

/* Returns in the supervisor, with the sandbox's folder. */
static int start_keeper(void) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    enter_keepers_domain();
    must(prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0, "adopt orphans");
    must(mkdir(root, 0700) == 0, "make its folder");
    int disk = open_folder(AT_FDCWD, root);
    pid_t supervisor = fork();
    if (supervisor != 0) keep(supervisor, disk);
    must(setsid() > 0 && prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0, "adopt orphans");
    return disk;
}

static void end_everything(UNUSED int number) {
    kill(-1, SIGKILL);
    _exit(1);
}

static void end_with_keeper(void) {
    signal(SIGTERM, end_everything);
    must(prctl(PR_SET_PDEATHSIG, SIGTERM, 0, 0, 0) == 0, "follow its keeper");
}
