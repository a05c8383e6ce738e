/* Loaded into a C or C++ program with LD_PRELOAD, to put marks in its output. mod.rs gives their form.
 *
 * The program may have functions that are named like the library's, so those are looked up past it.
 * Each of ours has another name in C than for the linker, as the headers rename some of them. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIND(type, name) ({ static void *found; (type)(found ? found : (found = dlsym(RTLD_NEXT, name))); })
#define REAL(name) FIND(__typeof__(&name), #name)
#define REPLACE(type, name, ...) type ours_##name(__VA_ARGS__) __asm__(#name); type ours_##name(__VA_ARGS__)

enum { MOST_MARKS = 20000, MOST_READS = 5000, MOST_STORED = 300, MOST_BLOCKS = 8192, MOST_FRAMES = 32, ROOM = 18 * MOST_FRAMES + 1 };

static int descriptor, isTerminal, owner, marks, reads, endsMet, failures;
static long from, to, printed, followedFrom, followedTo = -1, entries, nextCount;
static size_t base, start = -1, end;
static ino_t input;
static char lastRead[ROOM];
static struct block { size_t address; long times; } blocks[2 * MOST_BLOCKS], *inOrder[MOST_BLOCKS];
static int blocksRun, stored;

/* The first object is the program itself. */
static int findProgram(struct dl_phdr_info *object, size_t size, void *unused) {
    base = object->dlpi_addr;
    for (int at = 0; at < object->dlpi_phnum; at++) {
        const ElfW(Phdr) *part = &object->dlpi_phdr[at];
        if (part->p_type != PT_LOAD) continue;
        if (part->p_vaddr < start) start = part->p_vaddr;
        if (part->p_vaddr + part->p_memsz > end) end = part->p_vaddr + part->p_memsz;
    }
    return 1;
}

static void findSites(char *sites) {
    void *frames[MOST_FRAMES];
    int count = REAL(backtrace)(frames, MOST_FRAMES);
    *sites = 0;
    for (int at = 0; at < count; at++) {
        /* The address that a call returns to may belong to the next line. */
        size_t address = (size_t)frames[at] - 1 - base;
        if (address >= start && address < end) sites += sprintf(sites, "%zx\x1c", address);
    }
}

static long position(void) {
    struct stat now;
    return input && !fstat(0, &now) && now.st_ino == input ? ftell(stdin) : -1;
}

static FILE *traced(void) { return descriptor == 1 ? stdout : stderr; }

/* A mark goes through `stream`, so as to stay beside its text, or else straight out. */
static void markWith(FILE *stream, char kind, long number, const char *format, const char *sites) {
    char text[ROOM + 128];
    int error = errno;
    int length = kind == 'c' ? sprintf(text, "\x1e" "c\x1f")
        : sprintf(text, "\x1e%c\x1d%ld\x1d%.60s\x1d%s\x1f", kind, number, format, sites);
    if (stream) REAL(fwrite)(text, 1, length, stream);
    else REAL(write)(descriptor, text, length);
    errno = error;
}

static void mark(FILE *stream, char kind, const char *format, const char *sites) {
    markWith(stream, kind, kind == 'c' ? 0 : position(), format, sites);
}

/* The program may never get to flush it. */
static void markAtOnce(char kind, const char *format, const char *sites) {
    fflush(traced());
    mark(NULL, kind, format, sites);
}

__attribute__((constructor)) static void begin(void) {
    char *settings = getenv("DRYRUN_TRACE"), *copy = getenv("DRYRUN_TRACE_INPUT");
    struct stat opened;
    if (!settings) return;
    descriptor = strtol(settings, &settings, 10);
    from = strtol(settings, &settings, 10);
    to = strtol(settings, &settings, 10);
    if ((settings = getenv("DRYRUN_FOLLOW"))) {
        followedFrom = strtol(settings, &settings, 10);
        followedTo = strtol(settings, &settings, 10);
        nextCount = strtol(settings, &settings, 10);
    }
    /* A pipe cannot say how much of it has been used. */
    int file = copy ? REAL(open)(copy, O_RDONLY) : -1;
    if (file >= 0 && !dup2(file, 0) && !fstat(0, &opened)) input = opened.st_ino;
    REAL(close)(file);
    unsetenv("LD_PRELOAD");
    dl_iterate_phdr(findProgram, NULL);
    owner = getpid(), isTerminal = isatty(descriptor), errno = 0;
}

static void markCounts(void) {
    char site[32];
    fflush(traced());
    /* With too many blocks, those that were not counted would pass for never having run. */
    for (int at = 0; at < blocksRun && blocksRun < MOST_BLOCKS; at++) {
        sprintf(site, "%zx", inOrder[at]->address);
        markWith(NULL, 'n', inOrder[at]->times, "", site);
    }
}

__attribute__((destructor)) static void finish(void) {
    if (owner != getpid()) return;
    markCounts();
    markAtOnce('z', "", lastRead);
}

static int isFollowed(void) { return followedFrom <= printed && printed <= followedTo; }

/* A build that counts calls this at the start of each block of code. */
void __sanitizer_cov_trace_pc(void) {
    size_t address = (size_t)__builtin_return_address(0) - base, slot = address % (2 * MOST_BLOCKS);
    if (!isFollowed() || blocksRun >= MOST_BLOCKS) return;
    while (blocks[slot].address && blocks[slot].address != address) slot = (slot + 1) % (2 * MOST_BLOCKS);
    if (!blocks[slot].times++) blocks[slot].address = address, inOrder[blocksRun++] = &blocks[slot];
    if (++entries == nextCount) nextCount *= 4, markCounts();
}

static int opens(int isTraced, FILE *stream) {
    char sites[ROOM];
    if (!isTraced || !descriptor || printed < from || printed > to || marks++ > MOST_MARKS) return 0;
    findSites(sites);
    mark(stream, 'o', "", sites);
    return 1;
}

static void closes(FILE *stream) {
    /* The echo of what is typed must not come before the mark, where a newline has flushed the text. */
    int wasFlushed = stream && isTerminal && stream->_IO_write_ptr == stream->_IO_write_base;
    mark(wasFlushed ? NULL : stream, 'c', "", "");
}

#define PRINT(isTraced, stream, call, length) \
    int isOpen = opens(isTraced, stream); \
    __typeof__(call) result = call; \
    if (isTraced) printed += length; \
    if (isOpen) closes(stream); \
    return result;
#define PRINT_TO(stream, call, length) PRINT(stream == traced(), stream, call, length)
#define FORMAT(stream) PRINT_TO(stream, REAL(vfprintf)(stream, format, list), result)
#define LIST va_list list; va_start(list, format);

REPLACE(int, printf, const char *format, ...) { LIST FORMAT(stdout) }
REPLACE(int, fprintf, FILE *stream, const char *format, ...) { LIST FORMAT(stream) }
REPLACE(int, vprintf, const char *format, va_list list) { FORMAT(stdout) }
REPLACE(int, vfprintf, FILE *stream, const char *format, va_list list) { FORMAT(stream) }
REPLACE(int, puts, const char *text) { PRINT_TO(stdout, REAL(puts)(text), strlen(text) + 1) }
REPLACE(int, fputs, const char *text, FILE *stream) { PRINT_TO(stream, REAL(fputs)(text, stream), strlen(text)) }
REPLACE(int, putchar, int byte) { PRINT_TO(stdout, REAL(fputc)(byte, stdout), 1) }
REPLACE(int, putc, int byte, FILE *stream) { PRINT_TO(stream, REAL(fputc)(byte, stream), 1) }
REPLACE(int, fputc, int byte, FILE *stream) { PRINT_TO(stream, REAL(fputc)(byte, stream), 1) }
REPLACE(size_t, fwrite, const void *bytes, size_t size, size_t count, FILE *stream) {
    PRINT_TO(stream, REAL(fwrite)(bytes, size, count, stream), size * result)
}
REPLACE(ssize_t, write, int file, const void *bytes, size_t size) {
    PRINT(file == descriptor, NULL, REAL(write)(file, bytes, size), result)
}

/* C++'s `sync_with_stdio(false)` would take its streams past the functions here. */
REPLACE(int, _ZNSt8ios_base15sync_with_stdioEb, int unused) { return 1; }

/* `format` is empty but for scanf. */
static void noteRead(FILE *stream, int fellShort, const char *format) {
    char sites[ROOM];
    if (stream != stdin || !input) return;
    if (!fellShort) {
        if (reads++ < MOST_READS) findSites(lastRead);
        else *lastRead = 0;
    } else if (feof(stdin) ? endsMet < 3 && ++endsMet : !failures && ++failures) {
        findSites(sites);
        markAtOnce(feof(stdin) ? 'e' : 'f', format, sites);
    }
}

static int conversions(const char *format) {
    int count = 0;
    while ((format = strchr(format, '%')) && *++format) {
        count += !strchr("%*n", *format);
        if (*format == '%') format++;
    }
    return count;
}

/* Adds at most 30 bytes to `words`. */
static char *quote(char *words, char sign, const char *text, size_t length) {
    char *limit = words + 20;
    for (*words++ = sign; length && words < limit; length--) {
        unsigned char byte = *text++;
        words += sprintf(words, byte == '\n' ? "\\n" : byte < ' ' || byte > '~' ? "\\x%02x" : "%c", byte);
    }
    return words + sprintf(words, length ? "...%c" : "%c", sign);
}

static void noteStored(FILE *stream, const char *words) {
    char sites[ROOM];
    if (stream != stdin || !isFollowed() || stored++ >= MOST_STORED) return;
    findSites(sites);
    markAtOnce('s', *words ? words : "nothing", sites);
}

static void noteText(FILE *stream, char sign, const char *text, size_t length) {
    char words[40] = "";
    if (text && isFollowed()) quote(words, sign, text, length);
    noteStored(stream, words);
}

/* The first `count` conversions have stored something, each through the next pointer of `list`. */
static void noteScanned(FILE *stream, const char *format, va_list list, int count) {
    char words[128] = "", *at = words;
    while (isFollowed() && count > 0 && at < words + 40 && (format = strchr(format, '%'))) {
        int isSkipped = *++format == '*', longs = 0, shorts = 0;
        for (; *format && strchr("*0123456789lLh", *format); format++) longs += *format == 'l', shorts += *format == 'h';
        char kind = *format ? *format++ : '%';
        if (kind == '%' || isSkipped) continue;
        void *place = va_arg(list, void *);
        if (kind == 'n') continue;
        if (at > words) *at++ = ' ';
        count--;
        if (shorts || format[-2] == 'L') at += sprintf(at, "?");
        else if (strchr("di", kind)) at += sprintf(at, "%ld", longs ? *(long *)place : *(int *)place);
        else if (kind == 'u') at += sprintf(at, "%lu", longs ? *(unsigned long *)place : *(unsigned *)place);
        else if (strchr("feg", kind)) at += sprintf(at, "%g", longs ? *(double *)place : *(float *)place);
        else if (kind == 'c') at = quote(at, '\'', place, 1);
        else if (strchr("s[", kind)) at = quote(at, '"', place, REAL(strlen)(place));
        else at += sprintf(at, "?");
    }
    noteStored(stream, words);
}

#define READ(stream, call, nothing, format, note) \
    __typeof__(call) result = call; \
    noteRead(stream, nothing, format); \
    /* A library's own reads, as for cin, look ahead and put back, and so are not what was stored. */ \
    size_t caller = (size_t)__builtin_return_address(0) - base; \
    if (start <= caller && caller < end) note; \
    return result;
#define READ_BYTE(stream) \
    READ(stream, REAL(fgetc)(stream), result == EOF, "", \
        result == EOF ? noteStored(stream, "EOF") : noteText(stream, '\'', &(char){result}, 1))
#define SCAN(prefix, stream) \
    va_list again; \
    va_copy(again, list); \
    READ(stream, FIND(__typeof__(&vfscanf), #prefix "vfscanf")(stream, format, list), result < conversions(format), \
        format, noteScanned(stream, format, again, result))
#define SCANNERS(prefix) \
    REPLACE(int, prefix##scanf, const char *format, ...) { LIST SCAN(prefix, stdin) } \
    REPLACE(int, prefix##fscanf, FILE *stream, const char *format, ...) { LIST SCAN(prefix, stream) }

SCANNERS()
SCANNERS(__isoc99_)
SCANNERS(__isoc23_)
REPLACE(int, getchar, void) { READ_BYTE(stdin) }
REPLACE(int, getc, FILE *stream) { READ_BYTE(stream) }
REPLACE(int, fgetc, FILE *stream) { READ_BYTE(stream) }
REPLACE(char *, fgets, char *line, int room, FILE *stream) {
    READ(stream, REAL(fgets)(line, room, stream), !result && feof(stream), "",
        noteText(stream, '"', result, result ? REAL(strlen)(result) : 0))
}
REPLACE(ssize_t, getline, char **line, size_t *room, FILE *stream) {
    READ(stream, REAL(getdelim)(line, room, '\n', stream), result < 0 && feof(stream), "",
        noteText(stream, '"', result < 0 ? NULL : *line, result))
}
