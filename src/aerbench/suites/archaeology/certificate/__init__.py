"""The proof that a task is fair: sound tests, no near miss that passes them, and nothing that cannot be found."""
