mirror: mirror.c
	gcc -O2 -o mirror mirror.c
