#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const char *names[] = {"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"};

int never_called(int n) {
    printf("%d\n", n);
    return n + 1;
}

int main(int argc, char **argv) {
    int capitals = argc > 1 && !strcmp(argv[1], "-u");
    for (int i = 1 + capitals; i < argc; i++) {
        for (char *digit = argv[i]; *digit; digit++) {
            if (!isdigit((unsigned char)*digit)) {
                fprintf(stderr, "%s is no number\n", argv[i]);
                return 1;
            }
            if (digit > argv[i])
                putchar('-');
            for (const char *letter = names[*digit - '0']; *letter; letter++)
                putchar(capitals ? toupper(*letter) : *letter);
        }
        putchar('\n');
    }
    return 0;
}
