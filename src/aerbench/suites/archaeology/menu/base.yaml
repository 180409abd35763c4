# The public base of `menu`. A screen belongs to its `level` (2 unless given) and to those above it.
# It is entered from its `parent` by its `key`, if `needs` holds. One with a `top` edits the setting of its own name:
# directly, or if it is `drafted` on a copy that only `ok` saves. A `volatile` setting is reset by `power`.
screens:
  - {name: volume, level: 0, start: 30, top: 60, step: 2, volatile: true}
  - {name: sound, parent: volume, key: ok, level: 1}
  - {name: picture, parent: volume, key: right, needs: not locked}
  - {name: system, parent: volume, key: left, needs: not locked}
  - {name: bass, parent: sound, key: down, start: 24, top: 48, step: 3, drafted: true}
  - {name: treble, parent: sound, key: up, start: 20, top: 48, step: 3, expert_step: 1}
  - {name: brightness, parent: picture, key: up, start: 50, top: 90, step: 5, drafted: true}
  - {name: contrast, parent: picture, key: down, start: 45, top: 80, step: 5, expert_step: 2}
  - {name: sleep, parent: system, key: ok, start: 15, top: 75, step: 15, drafted: true, volatile: true}
  - {name: gain, parent: system, key: down, needs: expert, start: 35, top: 70, step: 4}

# The screen on which the key `mode` turns each on and off.
modes:
  - {name: locked, screen: volume, about: 1 while the child lock is on}
  - {name: expert, screen: system, volatile: true, about: 1 while the engineer's mode is on}
