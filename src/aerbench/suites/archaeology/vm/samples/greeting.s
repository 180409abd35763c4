; Writes HELLO into memory, where the screen's last line shows it.
        set r6, 0
        set r1, 72
        store r1, r6, 0
        set r1, 69
        store r1, r6, 1
        set r1, 76
        store r1, r6, 2
        store r1, r6, 3
        set r1, 79
        store r1, r6, 4
        halt
