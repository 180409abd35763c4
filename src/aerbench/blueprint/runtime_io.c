/* The program built-ins of generated C, the twins of those in runtime_io.py. It comes last. */

#define OUTPUT_BYTES (1 << 20)
#define PATH_BYTES 255

static Array arguments;
INTERNAL Int printed;

RUNTIME void begin(int argc, char **argv) {
    arguments.items = argv + 1;
    arguments.length = argc > 0 ? argc - 1 : 0;
}

RUNTIME Int rt_argc(void) { return arguments.length; }

RUNTIME Array *rt_arg(Int index) {
    const char *found = ((char **)arguments.items)[position(&arguments, index)];
    Array *a = paid_array(1, (Int)strlen(found), 0);
    memcpy(a->items, found, (size_t)a->length);
    return a;
}

/* The path without a leading "./"; NULL unless it is printable ASCII and stays under the folder. */
RUNTIME char *plain_path(Array *path) {
    static char text[PATH_BYTES + 1];
    spend(200);
    if (path->length > PATH_BYTES) return NULL;
    for (Int i = 0; i < path->length; i++) {
        if (*at(path, i) < 32 || *at(path, i) > 126) return NULL;
        text[i] = (char)*at(path, i);
    }
    text[path->length] = 0;
    char *name = strncmp(text, "./", 2) == 0 ? text + 2 : text;
    for (char *part = name;; part++) {
        size_t length = strcspn(part, "/");
        if (length <= 2 && strspn(part, ".") == length) return NULL;
        part += length;
        if (!*part) return name;
    }
}

RUNTIME int is_file(const char *name) {
    struct stat status;
    return name && stat(name, &status) == 0 && S_ISREG(status.st_mode);
}

RUNTIME Int rt_exists(Array *path) { return is_file(plain_path(path)); }

RUNTIME Array *rt_read(Array *path) {
    static unsigned char buffer[ARRAY_BYTES + 1];
    const char *name = plain_path(path);
    FILE *file = is_file(name) ? fopen(name, "rb") : NULL;
    if (!file) trap("can't read file");
    size_t length = fread(buffer, 1, sizeof buffer, file);
    if (ferror(file)) trap("can't read file");
    fclose(file);
    Array *a = paid_array(1, (Int)length, 0);
    memcpy(a->items, buffer, length);
    return a;
}

RUNTIME void rt_write(Array *path, Array *data) {
    char *name = plain_path(path);
    size_t length = (size_t)data->length;
    spend(2000 + data->length / 4);
    if (!name) trap("can't write file");
    for (char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(name, 0777);
        *slash = '/';
    }
    FILE *file = fopen(name, "wb");
    if (!file || fwrite(data->items, 1, length, file) != length || fclose(file)) trap("can't write file");
}

RUNTIME void rt_say(Array *text) {
    if ((printed += text->length) > OUTPUT_BYTES) trap("too much output");
    fwrite(text->items, 1, (size_t)text->length, stdout);
}

RUNTIME void rt_fail(Int status, Array *message) {
    fflush(stdout);
    fwrite(message->items, 1, (size_t)message->length, stderr);
    exit((int)(status & 255));
}
