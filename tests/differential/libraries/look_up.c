/* Print "NAME ADDRESS..." for each argument. They are looked up side by side, since some wait for a timeout. */
#include <netdb.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static void look_up(const char *name) {
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM}, *found = NULL;
    char text[64];
#ifdef __GLIBC__
    hints.ai_flags = AI_ADDRCONFIG; /* its default without hints, which musl's is not */
#endif
    printf("%s", name);
    if (getaddrinfo(name, NULL, &hints, &found) == 0)
        for (; found; found = found->ai_next)
            if (getnameinfo(found->ai_addr, found->ai_addrlen, text, sizeof text, NULL, 0, NI_NUMERICHOST) == 0)
                printf(" %s", text);
    printf("\n");
}

int main(int count, char **names) {
    for (int i = 1; i < count; i++)
        if (fork() == 0) {
            look_up(names[i]);
            return 0;
        }
    while (wait(NULL) > 0) {
    }
    return 0;
}
