#include <assert.h>
#include <string.h>

#include "render.h"

static const char *read_template(const char *name) { return strcmp(name, "home") == 0 ? "<{a}{b}{c}{d}>" : name; }

int main(void) {
  struct site site = {{.read = read_template, .limit = 2}};
  site_warm(&site, (const char *[]){"p", "q", "r", "s", "t", "u", NULL});
  assert(site.cache.peak <= 3);
  assert(strcmp(site_render(&site, "home").text, "<abcd>") == 0);
  site_close(&site);
}
