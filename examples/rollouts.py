"""The loop that a trainer runs, with a fixed policy in place of a model."""

from aerbench.rl import TaskStream

with TaskStream("worlds", family="closed", level={0: 0, 1: 1}) as stream:
    environment = stream.environment()
    for row in stream.rows(2, group=2):
        brief = environment.reset(**row)
        tools = environment.bash("./tool")
        reward = environment.get_reward()
        print(row["task"], reward, environment.scores["actions"])
