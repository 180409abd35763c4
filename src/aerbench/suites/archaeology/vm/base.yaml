# The public machine. An entry belongs to its `level` and to those above it.
variables:
  - {name: regs, level: 0, width: 16, count: 8, shown_as: Registers, about: the registers}
  - {name: pc, level: 0, width: 6, shown_as: Counter, about: the number of the next instruction}
  - {name: status, level: 0, width: 3, shown_as: Status, about: "0 while it runs, and otherwise why it stopped"}
  - {name: port, level: 0, width: 16, shown_as: Port, about: the last word that was put out}
  - {name: zero, level: 1, width: 1, shown_as: Zero, about: a flag}
  - {name: carry, level: 1, width: 1, about: a flag}
  - {name: negative, level: 2, width: 1, shown_as: Negative, about: a flag}
  - {name: ram, level: 2, width: 16, count: 16, shown_as: Memory, about: the memory}
  - {name: stack, level: 2, width: 16, count: 7, about: the stack}
  - {name: depth, level: 2, width: 3, about: how many words the stack holds}

stops: {halted: 1, off_the_end: 2, overflow: 3, underflow: 4, division: 5}

# {d} and {s} are the instruction's two register numbers, and {k} is the opcode's constant.
# A `result` goes to register {d} and sets `flags`, unless `do` puts it elsewhere.
opcodes:
  - {name: halt, level: 0, do: "status = {halted}"}
  - {name: set, level: 0, result: imm}
  - {name: mov, level: 0, result: "regs[{s}]"}
  - {name: add, level: 0, result: "regs[{d}] + regs[{s}]", flags: [zero, negative, carry]}
  - {name: sub, level: 0, result: "regs[{d}] - regs[{s}]", flags: [zero, negative, carry]}
  - {name: xor, level: 0, result: "regs[{d}] ^ regs[{s}]", flags: [zero, negative]}
  - {name: inc, level: 0, result: "regs[{d}] + {k}", constant: 1, flags: [zero]}
  - {name: jmp, level: 0, do: jump()}
  - {name: loop, level: 0, guard: "regs[{d}] != 0", do: jump()}
  - {name: out, level: 0, do: "port = regs[{d}]; print('Out:', port)"}
  - {name: cmp, level: 1, result: "regs[{d}] - regs[{s}]", do: "{result}", flags: [zero, negative, carry]}
  - {name: adc, level: 1, result: "regs[{d}] + regs[{s}] + carry", flags: [zero, negative, carry]}
  - {name: shl, level: 1, result: "regs[{d}] << {k}", constant: 1, flags: [zero, carry]}
  - {name: jz, level: 1, guard: zero, do: jump()}
  - {name: jnz, level: 1, guard: not zero, do: jump()}
  - {name: jc, level: 1, guard: carry, do: jump()}
  - {name: jnc, level: 1, guard: not carry, do: jump()}
  - {name: jn, level: 2, guard: negative, do: jump()}
  - {name: addi, level: 2, result: "regs[{d}] + imm", flags: [zero, negative, carry]}
  - {name: mul, level: 2, result: "regs[{d}] * regs[{s}]", flags: [zero, carry]}
  - name: div
    level: 2
    result: "regs[{d}] // regs[{s}]"
    do: "if regs[{s}] == 0: status = {division}; else: put({d}, {result})"
    flags: [zero]
  - {name: and, level: 2, result: "regs[{d}] & regs[{s}]", flags: [zero, negative]}
  - {name: or, level: 2, result: "regs[{d}] | regs[{s}]", flags: [zero, negative]}
  - {name: shr, level: 2, result: "regs[{d}] >> {k}", constant: 1, flags: [zero]}
  - {name: rol, level: 2, result: "rotated(regs[{d}], {k})", constant: 8}
  - {name: load, level: 2, result: "ram[address({s})]"}
  - {name: store, level: 2, do: "ram[address({s})] = regs[{d}]"}
  - {name: push, level: 2, do: "pushed(regs[{d}])"}
  - {name: pop, level: 2, do: "if popped(): regs[{d}] = stack[depth]"}
  - {name: call, level: 2, do: "if pushed(pc): jump()"}
  - {name: ret, level: 2, do: "if popped(): pc = stack[depth] & 63"}
