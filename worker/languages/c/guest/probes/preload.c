// Loaded into every dynamically linked program beneath a probed command, however deep the scripts that start it.
#define _GNU_SOURCE
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

// Many kernels let only a parent attach a debugger, unless the process itself allows more.
static void allow_debugger(void) { prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); }

// What preload.sh asks of AddressSanitizer, for a command that sets ASAN_OPTIONS itself.
const char *__asan_default_options(void) { return "verify_asan_link_order=0:detect_leaks=0:abort_on_error=1"; }

static int is_built_here(const char *program) {
  if (strstr(program, "/node_modules/") || strstr(program, "venv/") || strstr(program, "/build-script-")) return 0;
  return strncmp(program, "/workspace/", 11) == 0 || strncmp(program, "/tmp/", 5) == 0 || strstr(program, "/deps/");
}

__attribute__((constructor)) static void start(int argc, char **argv) {
  allow_debugger();
  pthread_atfork(NULL, NULL, allow_debugger);

  const char *mode = getenv("AGENT_FIX_PROBE_MODE"), *probes = getenv("AGENT_FIX_GUEST");
  char program[PATH_MAX] = {0}, script[PATH_MAX];
  if (!mode || !probes || strcmp(mode, "values") != 0) return;
  if (readlink("/proc/self/exe", program, sizeof program - 1) < 0 || !is_built_here(program)) return;
  if (getenv("AGENT_FIX_UNDER_GDB")) {
    // The programs that this one starts get a debugger of their own.
    unsetenv("AGENT_FIX_UNDER_GDB");
    return;
  }
  char *words[argc + 2];
  snprintf(script, sizeof script, "%s/c/guest/probes/under-gdb.sh", probes);
  words[0] = script;
  memcpy(words + 1, argv, (argc + 1) * sizeof *argv);
  words[1] = program;
  execv(script, words);
}
