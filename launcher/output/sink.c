/* output/sink.c: writes to the launcher's own standard output and standard error. */
#include "output/sink.h"

#include "support/allocate.h"
#include "support/state.h"
#include "support/text.h"
#include "tunnels/upstream.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

/* Milliseconds for which a job that is being stopped waits for a stuck reader. */
enum { STUCK_DELAY = 500 };

/* Standard output and standard error, by descriptor. */
static struct {
    bool broken, stuck;     /* either way, what is meant for it is dropped */
    const void *unfinished; /* whose line is open there */
} sinks[3];

static void (*report_failure)(int reason);

void sinks_prepare(void (*failed)(int reason))
{
    report_failure = failed;
}

/* A terminal may stop in the middle of a write, as at Ctrl-S, and that must not stop the heartbeats. It is
 * opened anew, because the flags of the inherited descriptor are the shell's too. */
void sinks_reopen_terminal(void)
{
    for (int sink = STDOUT_FILENO; sink <= STDERR_FILENO; sink++) {
        int terminal = tcgetsid(sink) == getsid(0) ? open("/dev/tty", O_WRONLY | O_NONBLOCK) : -1;
        if (terminal >= 0) {
            dup2(terminal, sink);
            close(terminal);
        }
    }
}

/* A reader that has stopped reading must not keep a signal or the time limit from ending the job. */
static bool wait_for_room(int sink)
{
    struct pollfd events[] = {{.fd = sink, .events = POLLOUT},
                              {.fd = launcher.stop_signals, .events = POLLIN}};

    for (int ready = 0; ready <= 0 && !launcher.is_interrupted;)
        ready = poll(events, 2, tunnels_keep_alive());
    return events[0].revents || poll(events, 1, STUCK_DELAY) > 0;
}

static void write_all(int sink, const char *bytes, size_t size)
{
    while (size > 0 && !sinks[sink].broken && !sinks[sink].stuck) {
        /* Room in a pipe is room for PIPE_BUF bytes. Ending at a newline keeps lines whole among other
         * writers. */
        const char *newline = size > PIPE_BUF ? memrchr(bytes, '\n', PIPE_BUF) : NULL;
        size_t piece = newline ? (size_t)(newline + 1 - bytes) : size > PIPE_BUF ? PIPE_BUF : size;
        if (!wait_for_room(sink)) {
            sinks[sink].stuck = true;
            return;
        }
        ssize_t written = write(sink, bytes, piece);
        if (written >= 0) {
            bytes += written;
            size -= written;
        } else if (errno != EAGAIN && errno != EINTR) {
            sinks[sink].broken = true;
            if (errno != EPIPE)
                report_failure(errno);
        }
    }
}

bool sink_is_broken(int sink)
{
    return sinks[sink].broken;
}

void sink_break(int sink)
{
    sinks[sink].broken = true;
}

void say(const char *pattern, ...)
{
    char message[1024];
    va_list values;
    va_start(values, pattern);
    vsnprintf(message, sizeof message, pattern, values);
    va_end(values);

    if (is_agent()) {
        upstream_send_text((frame){.kind = FRAME_SAY}, message);
        return;
    }
    char *line = format("%smpiexec: %s\n", sinks[STDERR_FILENO].unfinished ? "\n" : "", message);
    sinks[STDERR_FILENO].unfinished = NULL;
    write_all(STDERR_FILENO, line, strlen(line));
    free(line);
}

void say_more(const char *lines)
{
    write_all(STDERR_FILENO, lines, strlen(lines));
}

static void write_labelled(int sink, const void *writer, const char *label, const char *bytes, size_t size)
{
    const void *unfinished = sinks[sink].unfinished;
    char *text;
    size_t length;
    FILE *lines = needed(open_memstream(&text, &length));

    if (unfinished && unfinished != writer)
        fputc('\n', lines);
    for (const char *line = bytes, *end = bytes + size, *next; line < end; line = next) {
        const char *newline = memchr(line, '\n', end - line);
        next = newline ? newline + 1 : end;
        if (line != bytes || unfinished != writer)
            fputs(label, lines);
        fwrite(line, 1, next - line, lines);
    }
    fclose(lines);
    write_all(sink, text, length);
    free(text);
}

void sink_write(int sink, const void *writer, const char *label, const char *bytes, size_t size)
{
    if (label)
        write_labelled(sink, writer, label, bytes, size);
    else
        write_all(sink, bytes, size);
    sinks[sink].unfinished = bytes[size - 1] == '\n' ? NULL : writer;
}
