/* Loaded into every process of a debugged command. Build tools name programs by full path, so PATH cannot do this.
 * A compiler starts again with debug information on, and a program that the project built starts again under gdb. */
#define _GNU_SOURCE
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RESTARTED "AGENT_FIX_DEBUG_RESTARTED"

static const char *COMPILERS[] = {"?(*-)@(gcc|g++|clang|clang++)?(-[0-9]*)", "cc", "c++", NULL};
static const char *BUILT[] = {"/workspace/*", "/tmp/*", NULL};
static const char *BUILD_HELPERS[] = {"*/build[-_]script[-_]*", "*/CMakeFiles/*", "*/conftest", "*/node_modules/*", NULL};

static int matches(const char **patterns, const char *text) {
  for (; *patterns; patterns++)
    if (fnmatch(*patterns, text, FNM_EXTMATCH) == 0) return 1;
  return 0;
}

static void compile_for_debugging(const char *program, int argc, char **argv) {
  char **words = calloc(argc + 3, sizeof *words);
  int count = 0;
  for (int at = 0; at < argc; at++)
    if (strcmp(argv[at], "-s") != 0) words[count++] = argv[at];
  words[count++] = "-g";
  words[count] = "-O0";
  setenv(RESTARTED, "1", 1);
  execv(program, words);
}

static void run_under_gdb(char *program, int argc, char **argv) {
  char **words = calloc(argc + 3, sizeof *words);
  words[0] = getenv("AGENT_FIX_NODE");
  if (!words[0] || asprintf(&words[1], "%s/c/guest/gdb/serve.mjs", getenv("AGENT_FIX_GUEST")) < 0) return;
  words[2] = program;
  memcpy(words + 3, argv + 1, (argc - 1) * sizeof *words);
  execv(words[0], words);
}

__attribute__((constructor)) static void intercept(int argc, char **argv) {
  char program[PATH_MAX] = {0};
  if (getenv(RESTARTED)) {
    unsetenv(RESTARTED);
    /* What a stopped program has printed should be visible. */
    setvbuf(stdout, NULL, _IOLBF, 0);
    return;
  }
  if (argc < 1 || readlink("/proc/self/exe", program, sizeof program - 1) < 0) return;
  if (matches(COMPILERS, strrchr(program, '/') + 1)) compile_for_debugging(program, argc, argv);
  else if (getenv("AGENT_FIX_DEBUG_PIPE") && matches(BUILT, program) && !matches(BUILD_HELPERS, program))
    run_under_gdb(program, argc, argv);
}
