#include "cache.h"

struct site {
  struct cache cache;
};

struct page {
  char text[256];
  int length;
};

void site_warm(struct site *site, const char **names);
struct page site_render(struct site *site, const char *name);
void site_close(struct site *site);
