// Every command of a stand-in scheduler: it hands the call to the background process, and prints the answer.
// This one part is in C because the service runs thousands of commands, and starting Python costs ten times as much.
//
// The request is its length in four bytes, then these fields, each ended by a zero byte: "call", the command, the
// working directory, the umask, the number of arguments, the number of variables, the arguments and the variables.
// Any standard input follows. The answer is a line with the exit status and the length of the errors, then the errors,
// then the output. server.py is the other side.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static const char* command;

static void require(bool worked) {
    if (worked) return;
    fprintf(stderr, "%s: The scheduler did not answer.\n", command);
    exit(1);
}

static void copy(FILE* from, FILE* to, size_t most) {
    for (int byte; most > 0 && (byte = getc(from)) != EOF; --most) putc(byte, to);
}

static void describeCall(FILE* request, int argc, char** argv) {
    int variables = 0;
    while (environ[variables]) ++variables;
    const char* directory = getcwd(NULL, 0);
    require(directory);
    fprintf(request, "call%c%s%c%s%c%u%c%d%c%d%c", 0, command, 0, directory, 0, umask(0), 0, argc - 1, 0, variables, 0);

    bool readsInput = strcmp(command, "bsub") == 0;
    for (int i = 1; i < argc; ++i) {
        fprintf(request, "%s%c", argv[i], 0);
        readsInput |= strcmp(argv[i], "-") == 0;
    }
    for (int i = 0; i < variables; ++i) fprintf(request, "%s%c", environ[i], 0);
    if (readsInput) copy(stdin, request, SIZE_MAX);
}

int main(int argc, char** argv) {
    command = basename(argv[0]);
    signal(SIGPIPE, SIG_IGN);

    char* body;
    size_t size;
    FILE* request = open_memstream(&body, &size);
    describeCall(request, argc, argv);
    fclose(request);

    const struct sockaddr_un address = {AF_UNIX, SOCKET_PATH};
    const int link = socket(AF_UNIX, SOCK_STREAM, 0);
    require(connect(link, (const struct sockaddr*)&address, sizeof address) == 0);
    FILE* sending = fdopen(link, "w");
    const uint32_t length = htonl(size);
    fwrite(&length, sizeof length, 1, sending);
    fwrite(body, 1, size, sending);
    require(fflush(sending) == 0);

    FILE* answer = fdopen(link, "r");
    int status;
    size_t errorsLength;
    require(fscanf(answer, "%d %zu", &status, &errorsLength) == 2 && getc(answer) == '\n');
    copy(answer, stderr, errorsLength);
    copy(answer, stdout, SIZE_MAX);
    return status;
}
