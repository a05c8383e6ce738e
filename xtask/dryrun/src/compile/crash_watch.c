// Loaded into the sh that runs a test's `shell`, and into the shells and such that it starts, but not the program.
// For each command that dies of a signal, it makes a folder: $DRYRUN_CRASHES with the signal's number added.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *marks;
static char *own_variables[2];

// By hand, since bash has an unsetenv of its own, which is not ready yet.
__attribute__((constructor)) static void leave_the_environment(void) {
    char **kept = environ;
    for (char **entry = environ; *entry; entry++) {
        if (strncmp(*entry, "DRYRUN_CRASHES=", 15) == 0) {
            own_variables[0] = *entry;
            marks = *entry + 15;
        } else if (strncmp(*entry, "LD_PRELOAD=", 11) == 0) {
            own_variables[1] = *entry;
        } else {
            *kept++ = *entry;
        }
    }
    *kept = NULL;
}

// Whether the last part of this path, or of its #! line, names a shell or a tool that starts commands.
static int starts_commands(const char *path) {
    char start[128] = "";
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file >= 0 && read(file, start, sizeof start - 1) > 2 && memcmp(start, "#!", 2) == 0) {
        start[strcspn(start, "\n")] = 0;
        char *flags = strstr(start, " -");
        if (flags) *flags = 0;
        path = start;
    }
    if (file >= 0) close(file);
    const char *name = path + strlen(path);
    while (name > path && !strchr("/ ", name[-1])) name--;
    const char *known[] = {"sh", "dash", "bash", "xargs", "find", "make"};
    for (size_t at = 0; at < sizeof known / sizeof *known; at++) {
        if (path != name && strcmp(name, known[at]) == 0) return 1;
    }
    return 0;
}

int execve(const char *path, char *const words[], char *const variables[]) {
    size_t count = 0;
    int has_a_library = 0;
    for (; variables[count]; count++) has_a_library |= strncmp(variables[count], "LD_PRELOAD=", 11) == 0;
    char *all[count + 3];
    memcpy(all, variables, count * sizeof *all);
    if (marks && !has_a_library && starts_commands(path)) {
        all[count++] = own_variables[0];
        all[count++] = own_variables[1];
    }
    all[count] = NULL;
    return syscall(SYS_execve, path, words, all);
}

static void mark(int number) {
    int saved = errno;
    char name[4200];
    snprintf(name, sizeof name, "%s%d", marks, number);
    // The sandbox may hold this call, and another child may end meanwhile.
    while (mkdir(name, 0700) != 0 && errno == EINTR) {}
    errno = saved;
}

pid_t wait4(pid_t wanted, int *status, int options, struct rusage *usage) {
    pid_t child = syscall(SYS_wait4, wanted, status, options, usage);
    if (child <= 0 || !status || !marks) return child;
    if (WIFSIGNALED(*status)) {
        mark(WTERMSIG(*status));
        // $? is the same, but the shell adds no remark of its own to the test's stderr.
        *status = (128 + WTERMSIG(*status)) << 8;
    }
    return child;
}

pid_t wait3(int *status, int options, struct rusage *usage) {
    return wait4(-1, status, options, usage);
}

pid_t waitpid(pid_t wanted, int *status, int options) {
    return wait4(wanted, status, options, NULL);
}
