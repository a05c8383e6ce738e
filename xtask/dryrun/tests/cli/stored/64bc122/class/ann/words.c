#include <stdio.h>

int main(void) {
    int count = 0;
    char word[100];
    while (scanf("%99s", word) == 1) {
        count++;
    }
    printf("%d\n", count);
    return 0;
}
