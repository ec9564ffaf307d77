#include "words.h"

#include <stdlib.h>
#include <string.h>

static int bucket_of(const char *word) {
  int hash = 0;
  for (; *word; word++) hash = (hash * 31 + *word) % 1000003;
  return hash % BUCKETS;
}

static struct entry *find(const struct table *table, const char *word) {
  struct entry *entry = table->buckets[bucket_of(word)];
  while (entry && strcmp(entry->word, word) != 0) entry = entry->next;
  return entry;
}

struct table table_new(void) { return (struct table){calloc(BUCKETS, sizeof(struct entry *))}; }

void table_add_text(struct table *table, const char *text) {
  char *copy = strdup(text);
  for (char *word = strtok(copy, " ,.\n"); word; word = strtok(NULL, " ,.\n")) {
    struct entry *entry = find(table, word);
    if (!entry) {
      struct entry **head = &table->buckets[bucket_of(word)];
      entry = malloc(sizeof *entry);
      *entry = (struct entry){strdup(word), 0, *head};
      *head = entry;
    }
    entry->count++;
  }
  free(copy);
}

int table_count(const struct table *table, const char *word) {
  const struct entry *entry = find(table, word);
  return entry ? entry->count : 0;
}
