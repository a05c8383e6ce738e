/* The least that a runner can do: posix_spawn, two pipes and memcmp, on several threads.
 *
 * floor FOLDER COUNT THREADS PREFIX ARGV0
 *
 * Test N is FOLDER/N.stdin and N.stdout, and line N of FOLDER/cases holds its size and seed.
 * Its program is PREFIX followed by the size. Inputs must fit in a pipe. */

#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGEST = 1 << 20, MOST_THREADS = 256 };

static struct { char size[8], seed[32]; } *cases;
static const char *folder, *prefix, *argv0;
static int count;
static atomic_int next, failures;

static size_t read_all(int fd, char *buffer) {
    size_t length = 0;
    for (ssize_t got; (got = read(fd, buffer + length, LARGEST - length)) > 0;) {
        length += (size_t)got;
    }
    close(fd);
    return length;
}

static size_t read_file(int test, const char *extension, char *buffer) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%d.%s", folder, test, extension);
    return read_all(open(path, O_RDONLY | O_CLOEXEC), buffer);
}

static int passes(int test, char *expected, char *actual) {
    int in[2], out[2];
    ssize_t length = (ssize_t)read_file(test, "stdin", actual);
    if (pipe2(in, O_CLOEXEC) || pipe2(out, O_CLOEXEC) || write(in[1], actual, (size_t)length) != length) {
        return 0;
    }
    close(in[1]);

    char program[4096], *args[] = {(char *)argv0, cases[test].seed, NULL}, *env[] = {NULL};
    snprintf(program, sizeof program, "%s%s", prefix, cases[test].size);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, in[0], 0);
    posix_spawn_file_actions_adddup2(&actions, out[1], 1);
    pid_t pid;
    if (posix_spawn(&pid, program, &actions, NULL, args, env)) {
        return 0;
    }
    posix_spawn_file_actions_destroy(&actions);
    close(in[0]);
    close(out[1]);

    size_t wanted = read_file(test, "stdout", expected), got = read_all(out[0], actual);
    int status;
    waitpid(pid, &status, 0);
    return status == 0 && wanted == got && memcmp(expected, actual, got) == 0;
}

static void *work(void *unused) {
    char *expected = malloc(LARGEST), *actual = malloc(LARGEST);
    for (int test; (test = next++) < count;) {
        failures += !passes(test, expected, actual);
    }
    return unused;
}

int main(int argc, char *argv[]) {
    if (argc != 6) {
        return 2;
    }
    folder = argv[1], count = atoi(argv[2]), prefix = argv[4], argv0 = argv[5];
    char path[4096];
    snprintf(path, sizeof path, "%s/cases", folder);
    FILE *list = fopen(path, "re");
    cases = calloc((size_t)count, sizeof *cases);
    for (int test = 0; test < count; test++) {
        if (!list || fscanf(list, "%7s %31s", cases[test].size, cases[test].seed) != 2) {
            return 2;
        }
    }

    pthread_t threads[MOST_THREADS];
    int helpers = (atoi(argv[3]) - 1) % MOST_THREADS;
    for (int index = 0; index < helpers; index++) {
        pthread_create(&threads[index], NULL, work, NULL);
    }
    work(NULL);
    for (int index = 0; index < helpers; index++) {
        pthread_join(threads[index], NULL);
    }
    return failures != 0;
}
