"""Agent benchmarks made from a secret at test time and graded by execution."""
