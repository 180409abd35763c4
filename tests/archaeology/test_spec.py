import re

import pytest
import yaml
from bench import SPEC, sim_task

from aerbench.blueprint import Field, Rule
from aerbench.suites.archaeology.spec import read_spec

COMMANDS = {"month": ("plan",), "heat": ("power",)}
FIELD = Field("on", offset=18, size=2, order="big", bits=(3, 3))
RULE = Rule("r", "month", "True", "on = 1")


def read(text):
    spec = read_spec({SPEC: text if isinstance(text, bytes) else text.encode()}, COMMANDS)
    return spec.program.blueprint, spec.problems


@pytest.mark.parametrize(
    "field",
    [
        "{name: on, offset: 0x12, size: 2, order: big, bits: [3, 3]}",
        '{"name": "on", "offset": "0x12", "size": "2", "order": "big", "bits": [3], "signed": false}',
        r'{"name": "on", "offset": 18.0, "size": 2, "order": "big", "bits": 3, "note": "\ud83d\ude00"}',
        "{Name: on, OFFSET: 018, size: 2, order: Big-Endian, bits: 3, role: State, decode: null, shown_as: }",
        "{name: on, offset: 0b10010, size: 2, order: be, bits: 3, confidence: 90%, evidence: 12-15, note: sure}",
    ],
)
def test_a_field_reads_the_same_however_it_is_typed(field):
    blueprint, problems = read(f"fields:\n- {field}")
    assert (blueprint.fields, problems) == ((FIELD,), ())


@pytest.mark.parametrize(
    "rule",
    [
        "{name: r, command: month, do: on = 1}",
        "{name: r, command: Month, when: true, do: [on = 1]}",
        "{name: r, command: month, when: True, do: 'on = 1'}",
        "{name: r, command: month, when: , do: on = 1}",
    ],
)
def test_a_rule_reads_the_same_however_it_is_typed(rule):
    blueprint, problems = read(f"fields: [{{name: on, offset: 0}}]\nrules:\n- {rule}")
    assert (blueprint.rules, problems) == ((RULE,), ())


def test_the_aliases_that_yaml_libraries_write_are_followed():
    shared = [1, 2]
    fields = [{"name": name, "offset": offset, "evidence": shared} for offset, name in enumerate("ab")]
    text = yaml.dump({"fields": fields})
    assert "*id" in text
    assert len(read(text)[0].fields) == 2


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (
            "{name: b, offset: twelve}",
            "line 3: field b was dropped: `offset`: 'twelve' is not a whole number",
        ),
        ("{name: b}", "line 3: field b was dropped: it needs an `offset`"),
        ("{name: b, offset: 1, order: middle}", "`order`: Input should be 'little' or 'big'"),
        ("just words", "line 3: a field must be a mapping"),
        ("{name: b, offset: 1, decode: raw +}", "field"),
        ("{name: b, offset: 0}", "field b overlaps"),
        ("{name: b, offset: 99999999999999999999}", "offset"),
    ],
)
def test_a_broken_field_loses_only_itself(entry, message):
    blueprint, problems = read(f"fields:\n- {{name: a, offset: 0}}\n- {entry}\n- {{name: c, offset: 2}}")
    assert [field.name for field in blueprint.fields] == ["a", "c"]
    assert len(problems) == 1
    assert message in problems[0]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{name: b, command: year, do: a = 1}", "`year` runs no rules. Choose from month, heat."),
        ("{name: b, command: month, when: !a , do: a = 1}", "when"),
        ("{name: b, do: a = 1}", "`command`: Field required"),
        ("{name: b, command: month, when: unheard_of > 1, do: a = 1}", "unheard_of"),
    ],
)
def test_a_broken_rule_loses_only_itself(entry, message):
    blueprint, problems = read(
        f"fields: [{{name: a, offset: 0}}]\nrules: [{entry}, {{name: c, command: month, do: a = 2}}]"
    )
    assert [rule.name for rule in blueprint.rules] == ["c"]
    assert message in problems[0]


def test_a_misspelt_or_repeated_key_is_named():
    _, problems = read("fields:\n- {name: a, offset: 0, endian: big, offset: 1}")
    assert "line 2: the unknown key 'endian' was ignored" in problems[0]
    assert "`offset` is given twice" in problems[1]


def test_the_briefs_worked_example_is_valid_and_does_what_it_says():
    example = re.search(r"```yaml\n(.*?)```", sim_task(0).public["TASK.md"].decode(), re.DOTALL)[1]
    spec = read_spec({SPEC: example.encode()}, COMMANDS)
    machine = spec.program.machine()
    before = b"KTTL" + bytes([0, 98 + 40, 0x5A, 0, 0, 0])
    machine.load(before)
    machine.apply("heat", {"power": "high"})
    body = b"KTTL" + bytes([0, 100 + 40, 3 ^ 0x5A, 0b1000, 100])
    assert (spec.problems, machine.store(before)) == ((), body + bytes([(7 + sum(body)) % 256]))
