CFLAGS = -g -O0 -Wall -fsanitize=address

test: $(patsubst %.c,%.out,$(wildcard test_*.c))
	for program in $^; do ./$$program || exit 1; done

%.out: %.c cache.c render.c cache.h render.h
	$(CC) $(CFLAGS) -o $@ $< cache.c render.c
