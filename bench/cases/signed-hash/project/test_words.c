#include <assert.h>
#include <stdio.h>

#include "words.h"

int main(void) {
  struct table table = table_new();
  char line[256];
  FILE *menu = fopen("menu.txt", "r");
  while (fgets(line, sizeof line, menu)) table_add_text(&table, line);
  assert(table_count(&table, "day") == 3);
  assert(table_count(&table, "bread") == 2);
  puts("ok");
}
