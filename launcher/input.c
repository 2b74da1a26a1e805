/* input.c: standard input for the one rank that reads it. */
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/epoll.h>
#include <unistd.h>

/* The kernel does not tell a running job when it is brought to the foreground. */
enum { BACKGROUND_DELAY = 200 };

static struct {
    int pipe;
    watch waiting; /* on the terminal, or on the pipe while it is full */
    timer pause;
    char bytes[PIPE_BUF];
    ssize_t length;
} relay;

static void read_terminal(void *unused);

static void await_terminal(void *unused)
{
    watch_start(&relay.waiting, STDIN_FILENO, EPOLLIN, (callback){read_terminal, unused});
}

/* A write of at most PIPE_BUF bytes happens whole or not at all. */
static void write_pipe(void *unused)
{
    watch_stop(&relay.waiting);
    if (write(relay.pipe, relay.bytes, relay.length) > 0)
        await_terminal(unused);
    else if (errno == EAGAIN)
        watch_start(&relay.waiting, relay.pipe, EPOLLOUT, (callback){write_pipe, unused});
    else
        close(relay.pipe);
}

static void read_terminal(void *unused)
{
    pid_t foreground = tcgetpgrp(STDIN_FILENO);

    watch_stop(&relay.waiting);
    if (foreground > 0 && foreground != getpgrp())
        timer_start(&relay.pause, BACKGROUND_DELAY, (callback){await_terminal, unused});
    else if ((relay.length = read(STDIN_FILENO, relay.bytes, sizeof relay.bytes)) > 0)
        write_pipe(unused);
    else
        close(relay.pipe);
}

int input_open(void)
{
    int ends[2];

    if (!isatty(STDIN_FILENO))
        return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    relay.pipe = ends[1];
    fcntl(relay.pipe, F_SETFL, O_NONBLOCK);
    await_terminal(NULL);
    return ends[0];
}
