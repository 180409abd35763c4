"""The forge: five stages turn a repository into a vetted task. One loop of judge and doctor serves them all."""
