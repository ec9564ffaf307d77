#include <assert.h>
#include <string.h>

#include "render.h"

static const char *read_template(const char *name) { return strcmp(name, "home") == 0 ? "<{a}>" : name; }

int main(void) {
  struct site site = {{.read = read_template, .limit = 2}};
  assert(strcmp(site_render(&site, "home").text, "<a>") == 0);
  site_close(&site);
}
