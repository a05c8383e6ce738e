#include <stdio.h>
#include <stdlib.h>

#define BASE 10

int add(int first, int second);

int main(int argc, char *argv[]) {
    if (argc > 1) {
        fprintf(stderr, "usage: %s\t\377\n", argv[0]);
        return 3;
    }
    int total = 0, number;
    while (printf("> "), fflush(stdout), scanf(BASE == 16 ? "%x" : "%d", &number) == 1) {
        total = add(total, number % 7);
    }
    printf("%s %d\n", getenv("LABEL"), total);
    return fprintf(fopen("total.txt", "w"), "%d", total) < 0;
}
