; Puts out the first twelve Fibonacci numbers.
        set r1, 1
        set r2, 0
        set r3, 12
        set r4, 1
next:   out r1
        mov r5, r1
        add r1, r2
        mov r2, r5
        sub r3, r4
        loop r3, next
        halt
