#include <stdio.h>

int main(void) {
    int count = 0;
    char word[100];
    while (scanf("%99s", word) == 1) {
        count += word[0] != 0x78;
    }
    printf("%d\n", count);
    return 0;
}
