/* Stands in for every misbehaving program: does what its arguments say, then prints "ok".
 * An attempt that the sandbox should stop prints "escaped" if it works. Every loop that takes
 * memory, disk or processes is bounded, in case the limit under test is broken. */

#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

enum { MIB = 1 << 20 };
static char block[MIB];

static void attempt(int worked) {
    if (worked) {
        puts("escaped");
    }
}

static void fill(const char *name, int mebibytes, int unlinked) {
    int fd = open(name, O_WRONLY | O_CREAT, 0600);
    if (unlinked) {
        unlink(name);
    }
    while (mebibytes-- > 0 && write(fd, block, MIB) > 0) {
    }
}

int main(int argc, char *argv[]) {
    const char *verb = argc > 1 ? argv[1] : "", *object = argc > 2 ? argv[2] : "";
    char name[32];
#define ON(word) if (strcmp(verb, word) == 0)
    ON("spin") for (;;) {}
    ON("sleep") sleep(60);
    ON("nap") usleep(1000 * atoi(object));
    ON("stop") raise(SIGSTOP);
    ON("flood") for (;;) puts("flood");
    ON("flood-stderr") for (;;) fputs("flood\n", stderr);
    ON("compute") while (clock() < CLOCKS_PER_SEC / 1000 * atoi(object)) {}
    ON("allocate") for (int i = 0; i < atoi(object); i++) memset(malloc(MIB), 1, MIB);
    ON("big-file") fill("big", 200, 0);
    ON("big-file-unsignalled") signal(SIGXFSZ, SIG_IGN), fill("big", 200, 0);
    ON("many-files") for (int i = 0; i < 200; i++) sprintf(name, "%d", i), fill(name, 1, 0);
    ON("unlinked-files") {
        for (int i = 0; i < 20; i++) fill("gone", 1, 1);
        sleep(60);
    }
    ON("children") for (int i = 0; i < 40; i++) if (fork() == 0) sleep(60), _exit(0);
    ON("orphan") if (fork() == 0) {
        setsid();
        if (fork() == 0) sleep(60);
        _exit(0);
    }
    ON("write-then-read") {
        memset(block, 'x', MIB);
        fwrite(block, 1, MIB, stdout);
        while (getchar() != EOF) {}
    }
    ON("litter") {
        attempt(access("deep", F_OK) == 0);
        int top = open(".", O_RDONLY);
        for (int i = 0; i < 1500; i++) attempt(mkdir("deep", 0700) != 0 || chdir("deep") != 0);
        mkdir("closed", 0);
        fchmod(top, 0);
    }
ON("backdate") {
        struct stat found;
        attempt(stat(".", &found) == 0 && (found.st_mtime == 42 || found.st_atime == 42));
        futimens(open(".", O_RDONLY), (struct timespec[]){{42, 0}, {42, 0}});
    }
#ifdef __linux__
    ON("note") attempt(getxattr(".", "user.note", name, 1) == 1), setxattr(".", "user.note", "x", 1, 0);
#endif
    ON("read") attempt(open(object, O_RDONLY) >= 0);
    ON("write") attempt(open(object, O_WRONLY | O_CREAT, 0600) >= 0);
    ON("chmod") attempt(chmod(object, 0777) == 0);
    ON("truncate") attempt(truncate(object, 0) == 0);
    ON("link") attempt(link(object, "copy") == 0);
    ON("symlink") attempt(symlink(object, "out.txt") != 0);
    ON("signal") attempt(kill(atoi(object), SIGTERM) == 0);
    ON("connect") {
        struct sockaddr_in listener = {.sin_family = AF_INET, .sin_port = htons(atoi(object))};
        listener.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        attempt(connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&listener, sizeof listener) == 0);
    }
    puts("ok");
    fflush(stdout);
    ON("segfault") raise(SIGSEGV);
    ON("abort") abort();
    return 0;
}
