#include "render.h"

#include <stdio.h>
#include <string.h>

static void put(struct page *page, char character) {
  if (page->length + 1 < (int)sizeof page->text) page->text[page->length++] = character;
}

static void expand(struct site *site, struct page *page, const char *name) {
  struct template *template = cache_get(&site->cache, name);
  for (const char *at = template->text; *at; at++) {
    if (*at != '{') {
      put(page, *at);
    } else if (strchr(at, '}')) {
      char included[32];
      snprintf(included, sizeof included, "%.*s", (int)strcspn(at + 1, "}"), at + 1);
      at = strchr(at, '}');
      expand(site, page, included);
    }
  }
  template_release(template);
}

void site_warm(struct site *site, const char **names) {
  for (; *names; names++) template_release(cache_get(&site->cache, *names));
}

struct page site_render(struct site *site, const char *name) {
  struct page page = {0};
  expand(site, &page, name);
  cache_trim(&site->cache);
  return page;
}

void site_close(struct site *site) {
  site->cache.limit = 0;
  cache_trim(&site->cache);
}
