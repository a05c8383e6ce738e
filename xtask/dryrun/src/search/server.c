/* A fork server, loaded into a program with LD_PRELOAD. It never gets as far as the program's own
 * code. It waits for requests on its stdin, and for each makes a copy of itself that does.
 *
 * A request is the count of arguments, then the arguments and the environment, each ended by NUL,
 * with the copy's stdin attached. The answer is the copy's process id.
 *
 * It makes its own system calls, since the program may have functions named like the library's. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#if !defined(__GLIBC__) || !defined(__linux__)
#error "it rests on how glibc starts a program"
#endif

enum { LONGEST_REQUEST = 65536, MOST_WORDS = 1024 };
enum { SIBLING = 0x8000, CHILD_SIGNAL = 17, KILL = 9, SET_DEATH_SIGNAL = 1, SET_DUMPABLE = 4 };

typedef int Main(int count, char **arguments, char **environment);
typedef int Start(Main *, int, char **, void *, void *, void *, void *);

extern char **__environ;
static Main *programsMain;

static int ownCount;
static char *words[MOST_WORDS + 2];
static _Alignas(int) char request[LONGEST_REQUEST];

static long call(long number, long first, long second, long third) {
#if defined(__x86_64__)
    __asm__ volatile("syscall" : "+a"(number) : "D"(first), "S"(second), "d"(third) : "rcx", "r11", "memory");
    return number;
#elif defined(__aarch64__)
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = first;
    register long x1 __asm__("x1") = second, x2 __asm__("x2") = third;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
    return x0;
#else
#error "no way to make a system call"
#endif
}

static void takeWords(long length) {
    int count = 0;
    ownCount = *(int *)request;
    for (long at = sizeof(int); at < length; at++) {
        words[count++] = request + at;
        if (count == ownCount) {
            words[count++] = 0;
        }
        while (request[at]) {
            at++;
        }
    }
    __environ = words + ownCount + 1;
}

/* Returns only in a copy. */
static void serve(void) {
    /* Keeps each copy from reaching into the next through this process. */
    call(SYS_prctl, SET_DUMPABLE, 0, 0);
    for (int answer = 0;;) {
        _Alignas(struct cmsghdr) char attached[CMSG_SPACE(sizeof(int))];
        struct iovec part = {request, sizeof request};
        struct msghdr message = {0, 0, &part, 1, attached, sizeof attached, 0};
        call(SYS_write, 0, (long)&answer, sizeof answer);
        long length = call(SYS_recvmsg, 0, (long)&message, 0);
        if (length <= 0) {
            call(SYS_exit_group, 0, 0, 0);
        }
        /* The copy is the supervisor's child, and so is watched like any other program. */
        answer = (int)call(SYS_clone, SIBLING | CHILD_SIGNAL, 0, 0);
        int input = *(int *)CMSG_DATA((struct cmsghdr *)attached);
        if (answer == 0) {
            call(SYS_dup3, input, 0, 0);
        }
        call(SYS_close, input, 0, 0);
        if (answer == 0) {
            call(SYS_setpgid, 0, 0, 0);
            call(SYS_prctl, SET_DEATH_SIGNAL, KILL, 0);
            call(SYS_prctl, SET_DUMPABLE, 1, 0);
            takeWords(length);
            return;
        }
    }
}

static int mainOfCopy(int count, char **arguments, char **environment) {
    (void)count, (void)arguments, (void)environment;
    return programsMain(ownCount, words, __environ);
}

/* Comes before the program's constructors, so that each copy runs those for itself. */
int __libc_start_main(Main *main, int count, char **arguments, void *init, void *fini, void *loaderFini, void *stack) {
    Start *start = (Start *)dlsym(RTLD_NEXT, "__libc_start_main");
    programsMain = main;
    /* So that no copy has to set the heap up. */
    void *volatile first = malloc(1);
    (void)first, (void)loaderFini;
    serve();
    /* The loader's own clearing up would be a fifth of a copy's page faults. It would only call
     * functions that are marked as destructors, and a program that has one is not served. */
    return start(mainOfCopy, count, arguments, init, fini, 0, stack);
}
