"""The loop that a trainer runs, with a fixed policy in place of a model. It only lists its tools, so it earns 0."""

from aerbench.rl import TaskStream

with TaskStream("worlds", family="closed", level={0: 0, 1: 1}) as stream:
    environment = stream.environment()
    for row in (*stream.rows(2, group=2), *stream.rows(1, split="test")):
        brief = environment.reset(**row)
        tools = environment.bash("./tool")
        reward = environment.get_reward()
        print(f"{row['split']} {row['task']}: reward {reward}, actions {environment.scores['actions']:.0f}")
