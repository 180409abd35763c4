; Sorts four words by insertion, and puts them out.
        set r7, 0
        set r1, 900
        call insert
        set r1, 17
        call insert
        set r1, 40000
        call insert
        set r1, 256
        call insert
        set r3, 0
list:   load r2, r3, 0
        out r2
        addi r3, 1
        cmp r3, r7
        jnz list
        halt
insert: push r7
shift:  loop r7, look
        jmp place
look:   load r2, r7, 15
        cmp r1, r2
        jnc place
        store r2, r7, 0
        addi r7, 65535
        jmp shift
place:  store r1, r7, 0
        pop r7
        addi r7, 1
        ret
