import sys
from pathlib import Path

import pytest
from models.endpoint.scripted import KEY

from aerbench.core.errors import BudgetSpent

AGENT = """
import os, openai
client = openai.OpenAI()
hello = dict(model=os.environ["AER_MODEL"], messages=[{"role": "user", "content": "Hello"}])
print(client.chat.completions.create(**hello).choices[0].message.tool_calls[0].function.name, flush=True)
while True:
    try:
        list(client.chat.completions.create(**hello, stream=True))
    except openai.APIError:
        pass
"""


def test_an_sdk_in_the_sandbox_that_retries_for_ever_is_stopped_by_the_budget(start):
    rig = start(tokens=300, mounts=(Path(sys.prefix),))
    rig.session.write({"agent.py": AGENT.encode()})
    result = rig.session.shell(f"env; {sys.executable} agent.py")
    assert result.stdout.endswith(b"bash\n"), result
    assert (result.status, result.stopped, rig.session.meter.tokens) == (137, None, 360)
    assert KEY not in rig.path.read_text()
    with pytest.raises(BudgetSpent, match="300 model tokens"):
        rig.finish()
