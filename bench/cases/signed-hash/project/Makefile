CFLAGS ?= -g -O0 -Wall

test: $(patsubst %.c,%.out,$(wildcard test_*.c))
	for program in $^; do ./$$program || exit 1; done

%.out: %.c words.c words.h
	$(CC) $(CFLAGS) -o $@ $< words.c
