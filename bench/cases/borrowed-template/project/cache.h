struct template {
  char *name, *text;
  int references;
  struct template *older;
};

struct cache {
  const char *(*read)(const char *name);
  struct template *newest;
  int size, peak;
  int limit;
};

struct template *cache_get(struct cache *cache, const char *name);
void cache_trim(struct cache *cache);
void template_release(struct template *template);
