#include <cstdio>
#include <cstring>

#include "machine.h"

int main(int argc, char **argv) {
    Machine machine;
    bool all = argc > 1 && !std::strcmp(argv[1], "-a");
    try {
        for (int i = 1 + all; i < argc; i++) machine.step(argv[i]);
    } catch (const char *reason) {
        std::fprintf(stderr, "stack: %s\n", reason);
        return 1;
    }
    for (int i = 0; i < machine.depth; i++)
        if (all || i == machine.depth - 1) std::printf("= %.3f\n", machine.values[i]);
}
