"""The parts that a model can play in the forge, each as the shell agent in a sandbox. Its ledgers are kept."""
