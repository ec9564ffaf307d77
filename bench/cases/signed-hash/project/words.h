#define BUCKETS 100003

struct entry {
  char *word;
  int count;
  struct entry *next;
};

struct table {
  struct entry **buckets;
};

struct table table_new(void);
void table_add_text(struct table *table, const char *text);
int table_count(const struct table *table, const char *word);
