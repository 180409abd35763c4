bin_PROGRAMS = spell
spell_SOURCES = spell.c

check-local:
	./spell 9051 | grep -q nine
