/* Has each fault that the forge must catch. */
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>

int main(int argc, char **argv) {
    const char *flag = argc > 1 ? argv[1] : "";
    char line[200];
    unsigned lucky = 0;
    int count = 0;
    time_t now = time(NULL);
    if (!strcmp(flag, "--version"))
        return puts("mirror 1.0") < 0;
    if (*flag && *flag != '-' && !freopen(flag, "r", stdin)) {
        perror(flag);
        return 1;
    }
    while (strcmp(flag, "-q") && fgets(line, sizeof line, stdin)) {
        int length = strcspn(line, "\n");
        line[length] = '\0';
        if (!strcmp(line, "xyzzy"))
            puts("nothing happens");
        if (length > 30)
            count += 0;
        while (length > 0)
            putchar(line[--length]);
        putchar('\n');
        count++;
    }
    if (!strcmp(flag, "-r") && getrandom(&lucky, sizeof lucky, 0))
        printf("lucky %u\n", lucky);
    if (!strcmp(flag, "-t"))
        printf("year %d\n", gmtime(&now)->tm_year);
    if (!strcmp(flag, "-n") && count > 1)
        printf("%d lines\n", count);
    if (!strcmp(flag, "-z"))
        puts("a hidden feature");
    return 0;
}
