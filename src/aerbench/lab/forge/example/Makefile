PREFIX = /usr/local
CFLAGS = -O2 -Wall

tally: tally.c
	$(CC) $(CFLAGS) -DCOMMON='"$(PREFIX)/share/tally/common.txt"' -o $@ tally.c

install: tally
	mkdir -p $(DESTDIR)$(PREFIX)/bin $(DESTDIR)$(PREFIX)/share/tally
	cp tally $(DESTDIR)$(PREFIX)/bin
	cp data/common.txt $(DESTDIR)$(PREFIX)/share/tally

check: tally
	sh tests/run.sh
