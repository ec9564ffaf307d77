#include "cache.h"

#include <stdlib.h>
#include <string.h>

void template_release(struct template *template) {
  if (--template->references > 0) return;
  free(template->name);
  free(template->text);
  free(template);
}

void cache_trim(struct cache *cache) {
  while (cache->size > cache->limit) {
    struct template **oldest = &cache->newest;
    while ((*oldest)->older) oldest = &(*oldest)->older;
    template_release(*oldest);
    *oldest = NULL;
    cache->size--;
  }
}

static struct template *load(struct cache *cache, const char *name) {
  struct template *template = calloc(1, sizeof *template);
  *template = (struct template){strdup(name), strdup(cache->read(name)), 1, cache->newest};
  if (++cache->size > cache->peak) cache->peak = cache->size;
  return cache->newest = template;
}

struct template *cache_get(struct cache *cache, const char *name) {
  struct template *found = cache->newest;
  while (found && strcmp(found->name, name) != 0) found = found->older;
  if (!found) found = load(cache, name);
  found->references++;
  return found;
}
