// Starts the supervisor, and all that the supervisor starts. It is linked statically, so a job's libraries and
// variables, such as LD_PRELOAD, run no code before the job's limits are in force.
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SANDBOX_USER = 1000, NOT_RUNNABLE = 126, NOT_FOUND = 127 };

static int execute(char **argv) {
  execvp(argv[0], argv);
  int status = errno == ENOENT ? NOT_FOUND : NOT_RUNNABLE;
  fprintf(stderr, "%s: %s\n", argv[0], status == NOT_FOUND ? "command not found" : strerror(errno));
  return status;
}

// A limit that is lower already stays.
static void lower_limit(int resource, const char *text) {
  struct rlimit limit;
  rlim_t wanted = strtoull(text, NULL, 10);
  if (getrlimit(resource, &limit) != 0) err(NOT_RUNNABLE, "getrlimit");
  if (wanted < limit.rlim_max) limit.rlim_max = wanted;
  limit.rlim_cur = limit.rlim_max;
  if (setrlimit(resource, &limit) != 0) err(NOT_RUNNABLE, "setrlimit");
}

// job MARK FILE_BYTES TASKS PROGRAM...
static int start_job(char **argv) {
  lower_limit(RLIMIT_CORE, "0");
  lower_limit(RLIMIT_LOCKS, argv[0]);
  lower_limit(RLIMIT_FSIZE, argv[1]);
  if (strcmp(argv[2], "any") != 0) lower_limit(RLIMIT_NPROC, argv[2]);
  return execute(argv + 3);
}

// pipes PATH...
static int make_pipes(char **paths) {
  for (; *paths; paths++) {
    if (mkfifo(*paths, 0600) != 0) err(1, "%s", *paths);
  }
  return 0;
}

// Docker makes these files itself, as root. They pass to the job's user, and then root is given up.
static void leave_root(void) {
  if (chmod("/", 0555) != 0 || chown("/", SANDBOX_USER, SANDBOX_USER) != 0) err(1, "/");
  if (lchown("/etc/hosts", SANDBOX_USER, SANDBOX_USER) != 0) warn("/etc/hosts");
  if (setgroups(0, NULL) != 0 || setgid(SANDBOX_USER) != 0 || setuid(SANDBOX_USER) != 0) err(1, "cannot give up root");
}

// init PROGRAM...: the first process. It holds the supervisor's channel too, so jobs must not be able to trace it.
static int init(char **argv) {
  if (getuid() == 0) leave_root();
  if (prctl(PR_SET_DUMPABLE, 0) != 0) err(1, "prctl");
  pid_t supervisor = fork();
  if (supervisor < 0) err(1, "fork");
  if (supervisor == 0) return execute(argv);
  for (int status;;) {
    if (wait(&status) == supervisor) return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
}

int main(int argc, char **argv) {
  if (argc > 5 && strcmp(argv[1], "job") == 0) return start_job(argv + 2);
  if (argc > 2 && strcmp(argv[1], "pipes") == 0) return make_pipes(argv + 2);
  if (argc > 2 && strcmp(argv[1], "init") == 0) return init(argv + 2);
  errx(2, "usage: launch job|pipes|init ARGUMENT...");
}
