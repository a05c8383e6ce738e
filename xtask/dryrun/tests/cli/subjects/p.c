// One program in four languages, for laws.rs, which says what each first argument does.
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int count, char **words) {
    (void)count;
    char byte = 0;
    if (*words[1] == 'e') {
        while (read(0, &byte, 1) == 1) putchar(byte), fputc(byte, stderr);
        return atoi(words[2]);
    }
    int file = open(words[2], O_RDONLY);
    if (*words[1] == 'r') {
        if (file < 0) puts("none");
        while (file >= 0 && read(file, &byte, 1) == 1) putchar(byte);
        return 0;
    }
    if (read(file, &byte, 1) != 1) return 2;
    if (byte == 'k') raise(SIGKILL);
    if (byte == 'h') sleep(60);
    puts(byte == 'w' ? "wrong" : "right");
    return byte == 's';
}
