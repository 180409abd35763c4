"""A model-free agent that recovers a simulator from experiments alone.

It knows the public classes of mutation and nothing of any one game. `inquiry` lists the stages.
"""
