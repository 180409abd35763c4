/* Counts words. A small program for trying the forge. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct word {
    char text[64];
    int count;
};

static struct word *words;
static int distinct, total, longest_word = 24;
static int shown = 8, shortest = 1, width = 20;
static int fold, skip_common, alphabetical, bars, percent, summary, json;

static int is_common(const char *text) {
    char line[64];
    int found = 0;
    FILE *list = fopen(COMMON, "r");
    while (list && fscanf(list, "%63s", line) == 1)
        if (strcasecmp(line, text) == 0) found = 1;
    if (list) fclose(list);
    return found;
}

static void count(const char *text) {
    if ((int)strlen(text) < shortest || (skip_common && is_common(text))) return;
    total++;
    for (int i = 0; i < distinct; i++)
        if (strcmp(words[i].text, text) == 0) {
            words[i].count++;
            return;
        }
    words = realloc(words, (distinct + 1) * sizeof *words);
    strcpy(words[distinct].text, text);
    words[distinct++].count = 1;
}

static void read_words(FILE *input) {
    char text[64];
    int length = 0, letter;
    do {
        letter = getc(input);
        if (isalnum(letter) || letter == '\'') {
            if (length < longest_word) text[length++] = fold ? tolower(letter) : letter;
        } else if (length) {
            text[length] = '\0';
            count(text);
            length = 0;
        }
    } while (letter != EOF);
}

static int order(const void *left, const void *right) {
    const struct word *one = left, *other = right;
    if (!alphabetical && one->count != other->count) return other->count - one->count;
    return strcmp(one->text, other->text);
}

static void write_json(FILE *out) {
    fputs("{", out);
    for (int i = 0; i < shown; i++) {
        if (i > 0) fputs(", ", out);
        fprintf(out, "\"%s\": %d", words[i].text, words[i].count);
    }
    fputs("}\n", out);
}

static void write_table(FILE *out) {
    const char *bar = getenv("TALLY_BAR");
    int most = 1;
    for (int i = 0; i < shown; i++)
        if (words[i].count > most) most = words[i].count;
    for (int i = 0; i < shown; i++) {
        fprintf(out, "%4d %s", words[i].count, words[i].text);
        if (percent) fprintf(out, " (%.1f%%)", words[i].count * 100 / (double)total);
        if (bars) fputs(" |", out);
        for (int drawn = 0; bars && drawn < words[i].count * width / most; drawn++)
            fputc(bar && *bar ? *bar : '#', out);
        fputc('\n', out);
    }
    if (summary && distinct > shown) fprintf(out, "... and %d more\n", distinct - shown);
    if (summary) fprintf(out, "total: %d words, %d distinct\n", total, distinct);
}

static int number(const char *text) {
    char *end;
    long value = strtol(text, &end, 10);
    if (*end || end == text || value < 1 || value > 200) {
        fprintf(stderr, "tally: '%s' is not a number from 1 to 200\n", text);
        exit(2);
    }
    return value;
}

int main(int argc, char **argv) {
    const char *output = NULL;
    for (int option; (option = getopt(argc, argv, ":abcijpsm:n:w:o:")) != -1;) {
        switch (option) {
        case 'a': alphabetical = 1; break;
        case 'b': bars = 1; break;
        case 'c': skip_common = 1; break;
        case 'i': fold = 1; break;
        case 'j': json = 1; break;
        case 'p': percent = 1; break;
        case 's': summary = 1; break;
        case 'm': shortest = number(optarg); break;
        case 'n': shown = number(optarg); break;
        case 'w': width = number(optarg); break;
        case 'o': output = optarg; break;
        default:
            fputs("usage: tally [-abcijps] [-m LENGTH] [-n COUNT] [-w WIDTH] [-o FILE] [FILE...]\n", stderr);
            return 2;
        }
    }
    if (optind == argc) read_words(stdin);
    for (int i = optind; i < argc; i++) {
        FILE *input = fopen(argv[i], "r");
        if (!input) {
            perror(argv[i]);
            return 1;
        }
        read_words(input);
        fclose(input);
    }
    FILE *out = output ? fopen(output, "w") : stdout;
    if (!out) {
        perror(output);
        return 1;
    }
    if (distinct) qsort(words, distinct, sizeof *words, order);
    if (shown > distinct) shown = distinct;
    if (json) write_json(out);
    else write_table(out);
    return 0;
}
