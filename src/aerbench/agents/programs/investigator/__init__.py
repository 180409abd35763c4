"""A model-free agent that recovers a program from experiments.

It knows the public classes of mutation and nothing of any one task. Each family's `inquiry` lists its stages.
"""
