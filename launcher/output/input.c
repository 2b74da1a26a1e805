/* output/input.c: forwards standard input, with a reader in mpiexec and a writer wherever the rank is. */
#include "output/input.h"

#include "support/events.h"
#include "tunnels/tree.h"
#include "tunnels/upstream.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

/* The kernel does not tell a running job when it is brought to the foreground. */
enum { BACKGROUND_DELAY = 200 };

enum { PIECE = 1 << 16 };

static struct {
    host *destination;
    watch waiting;
    timer pause;
} reader;

static struct {
    int pipe;
    watch waiting;
    char bytes[PIECE];
    size_t written, length;
} writer;

/* A file cannot be watched, but is always ready. */
static void read_piece(void *unused)
{
    static char bytes[PIECE];
    pid_t foreground = tcgetpgrp(STDIN_FILENO);

    watch_stop(&reader.waiting);
    if (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) == 0) {
        watch_start(&reader.waiting, STDIN_FILENO, EPOLLIN, (callback){read_piece, unused});
        return;
    }
    if (foreground > 0 && foreground != getpgrp()) {
        timer_start(&reader.pause, BACKGROUND_DELAY, (callback){read_piece, unused});
        return;
    }
    ssize_t size = read(STDIN_FILENO, bytes, sizeof bytes);
    if (!reader.destination->has_agent)
        input_deliver(bytes, size > 0 ? size : 0);
    else
        tree_send((frame){.kind = FRAME_INPUT, .host = reader.destination->number}, bytes,
                  size > 0 ? size : 0);
}

void input_read_for(host *destination)
{
    reader.destination = destination;
    timer_start(&reader.pause, 0, (callback){read_piece, NULL});
}

static void ask_for_piece(void)
{
    if (is_agent())
        upstream_send((frame){.kind = FRAME_INPUT_WANTED}, NULL, 0);
    else
        input_read_for(this_host());
}

static void write_piece(void *unused)
{
    ssize_t size = write(writer.pipe, writer.bytes + writer.written, writer.length - writer.written);

    watch_stop(&writer.waiting);
    if (size < 0 && errno != EAGAIN)
        close(writer.pipe);
    else if ((writer.written += size > 0 ? size : 0) < writer.length)
        watch_start(&writer.waiting, writer.pipe, EPOLLOUT, (callback){write_piece, unused});
    else
        ask_for_piece();
}

void input_deliver(const char *bytes, size_t size)
{
    if (size == 0 || size > PIECE) {
        close(writer.pipe);
        return;
    }
    memcpy(writer.bytes, bytes, size);
    writer.written = 0;
    writer.length = size;
    write_piece(NULL);
}

int input_open(void)
{
    int ends[2];

    if (!is_agent() && !isatty(STDIN_FILENO))
        return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    writer.pipe = ends[1];
    fcntl(writer.pipe, F_SETFL, O_NONBLOCK);
    ask_for_piece();
    return ends[0];
}
