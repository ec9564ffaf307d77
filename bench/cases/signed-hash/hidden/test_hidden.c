#include <assert.h>

#include "words.h"

int main(void) {
  struct table table = table_new();
  table_add_text(&table, "été été ça où");
  assert(table_count(&table, "été") == 2);
  assert(table_count(&table, "où") == 1);
}
