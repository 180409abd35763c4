#include "machine.h"

#include <cstdlib>
#include <cstring>

void Machine::step(const char *word) {
    if (depth == 16) throw "the stack is full";
    if (!std::strcmp(word, "dup") && depth > 0) {
        values[depth] = values[depth - 1];
        depth++;
    } else if (!std::strcmp(word, "+") || !std::strcmp(word, "*")) {
        if (depth < 2) throw "too few numbers";
        double top = values[--depth];
        values[depth - 1] = *word == '+' ? values[depth - 1] + top : values[depth - 1] * top;
    } else {
        values[depth++] = std::atof(word);
    }
}
