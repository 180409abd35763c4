"""Where a person works: a prompt whose lines run in the workspace, and a model to hand work to."""
