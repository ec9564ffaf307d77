// Preloaded by sudo. The job's user owns the whole root, so a program needs only to believe that it is root, and that
// it can change users and owners. fakeroot does this with a daemon, whose end breaks any service that sudo started.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define IDS_VARIABLE "AGENT_FIX_IDS"
#define IDS_BYTES 36
#define UNCHANGED ((unsigned)-1)

static struct ids { unsigned real, effective; } user, group;

__attribute__((constructor)) static void inherit_ids(void) {
  const char *text = getenv(IDS_VARIABLE);
  if (text) sscanf(text, "%x %x %x %x", &user.real, &user.effective, &group.real, &group.effective);
}

static void format_ids(char text[static IDS_BYTES]) {
  snprintf(text, IDS_BYTES, "%08x %08x %08x %08x", user.real, user.effective, group.real, group.effective);
}

// The variable is overwritten in place, since programs such as Perl manage the environment themselves.
static int change(struct ids *ids, unsigned real, unsigned effective) {
  char text[IDS_BYTES], *inherited = getenv(IDS_VARIABLE);
  if (real != UNCHANGED) ids->real = real;
  if (effective != UNCHANGED) ids->effective = effective;
  format_ids(text);
  if (inherited && strlen(inherited) == strlen(text)) strcpy(inherited, text);
  return 0;
}

#define PRETEND_IDS(kind, ids)                                                                           \
  unsigned get##kind(void) { return ids.real; }                                                          \
  unsigned gete##kind(void) { return ids.effective; }                                                    \
  int getres##kind(unsigned *real, unsigned *effective, unsigned *saved) {                               \
    *real = ids.real;                                                                                    \
    *effective = *saved = ids.effective;                                                                 \
    return 0;                                                                                            \
  }                                                                                                      \
  int set##kind(unsigned id) { return change(&ids, id, id); }                                            \
  int sete##kind(unsigned id) { return change(&ids, UNCHANGED, id); }                                    \
  int setre##kind(unsigned real, unsigned effective) { return change(&ids, real, effective); }           \
  int setres##kind(unsigned real, unsigned effective, unsigned saved) { return change(&ids, real, effective); }

PRETEND_IDS(uid, user)
PRETEND_IDS(gid, group)

int setgroups(size_t count, const gid_t *groups) { return 0; }
int initgroups(const char *name, gid_t gid) { return 0; }
int chown(const char *path, uid_t uid, gid_t gid) { return access(path, F_OK); }
int lchown(const char *path, uid_t uid, gid_t gid) { return 0; }
int fchown(int fd, uid_t uid, gid_t gid) { return 0; }
int fchownat(int fd, const char *path, uid_t uid, gid_t gid, int flags) { return 0; }

// `service` starts its scripts with `env -i`, which would end the pretence.
int execvp(const char *file, char *const argv[]) {
  char text[IDS_BYTES];
  format_ids(text);
  setenv(IDS_VARIABLE, text, 1);
  setenv("LD_PRELOAD", "/.agent-fix/lib/pretend-root.so", 0);
  return execvpe(file, argv, environ);
}

// PAM fails when root is refused the audit log, but accepts a kernel that has none.
int audit_open(void) {
  errno = EPROTONOSUPPORT;
  return -1;
}

// A service that has left root finds that its files are its own, as if chown had worked.
#define PRETEND_OWNER(name, parameters, ...)          \
  int name parameters {                               \
    static int(*next) parameters;                     \
    if (!next) next = dlsym(RTLD_NEXT, #name);        \
    int result = next(__VA_ARGS__);                   \
    if (result == 0 && user.effective != 0) {         \
      status->st_uid = user.effective;                \
      status->st_gid = group.effective;               \
    }                                                 \
    return result;                                    \
  }

PRETEND_OWNER(stat, (const char *path, struct stat *status), path, status)
PRETEND_OWNER(stat64, (const char *path, struct stat64 *status), path, status)
PRETEND_OWNER(lstat, (const char *path, struct stat *status), path, status)
PRETEND_OWNER(lstat64, (const char *path, struct stat64 *status), path, status)
PRETEND_OWNER(fstat, (int fd, struct stat *status), fd, status)
PRETEND_OWNER(fstat64, (int fd, struct stat64 *status), fd, status)
