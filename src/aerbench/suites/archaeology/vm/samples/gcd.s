; Puts out the greatest common divisor of 1071 and 462.
        set r1, 1071
        set r2, 462
again:  cmp r1, r2
        jz done
        jc less
        sub r1, r2
        jmp again
less:   sub r2, r1
        jmp again
done:   out r1
        halt
