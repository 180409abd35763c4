struct Machine {
    double values[16] = {};
    int depth = 0;
    void step(const char *word);
};
