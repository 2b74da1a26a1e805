/* output.c: passes the ranks' output on in whole lines. */
#include "output.h"

#include "agent.h"
#include "ending.h"
#include "support.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

enum {
    PROMPT_DELAY = 250,     /* milliseconds for which an unfinished line is held */
    LONGEST_LINE = 1 << 24, /* a longer one is passed on in pieces */
    STUCK_DELAY = 500       /* milliseconds for which a job that is being stopped waits for a stuck reader */
};

/* Standard output and standard error, by descriptor. */
static struct {
    bool broken, stuck;     /* either way, what is meant for it is dropped */
    const void *unfinished; /* whose line is open there */
} sinks[3];

/* A terminal may stop in the middle of a write, as at Ctrl-S, and that must not stop the heartbeats. It is
 * opened anew, because the flags of the inherited descriptor are the shell's too. */
void output_prepare(void)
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
    struct pollfd events[] = {{.fd = sink, .events = POLLOUT}, {.fd = stop_signals(), .events = POLLIN}};

    for (int ready = 0; ready <= 0 && !is_interrupted();)
        ready = poll(events, 2, channels_keep_alive());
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
                fail(STATUS_FAILED, "cannot write the job's output: %s", strerror(errno));
        }
    }
}

bool output_is_broken(void)
{
    return sinks[STDOUT_FILENO].broken || sinks[STDERR_FILENO].broken;
}

void output_break(int sink)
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
        agent_send_text((frame){.kind = FRAME_SAY}, message);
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

static void write_labelled(const stream *self, const char *bytes, size_t size)
{
    const void *unfinished = sinks[self->sink].unfinished;
    char *text;
    size_t length;
    FILE *lines = open_memstream(&text, &length);

    if (!lines)
        quit(STATUS_FAILED, "out of memory");
    if (unfinished && unfinished != self)
        fputc('\n', lines);
    for (const char *line = bytes, *end = bytes + size, *next; line < end; line = next) {
        const char *newline = memchr(line, '\n', end - line);
        next = newline ? newline + 1 : end;
        if (line != bytes || unfinished != self)
            fputs(self->label, lines);
        fwrite(line, 1, next - line, lines);
    }
    fclose(lines);
    write_all(self->sink, text, length);
    free(text);
}

/* Without labels, no byte is added or changed. */
bool stream_pass_on(const stream *self, const char *bytes, size_t size)
{
    if (size == 0)
        return true;
    if (is_agent())
        agent_send((frame){FRAME_OUTPUT, self->job, self->rank, self->sink}, bytes, size);
    else if (self->label)
        write_labelled(self, bytes, size);
    else
        write_all(self->sink, bytes, size);
    sinks[self->sink].unfinished = bytes[size - 1] == '\n' ? NULL : self;
    return !sinks[self->sink].broken;
}

static void release(stream *self)
{
    timer_stop(&self->patience);
    stream_pass_on(self, self->held, self->length);
    free(self->held);
    self->held = NULL;
    self->length = 0;
}

static void hold(stream *self, const char *bytes, size_t size)
{
    self->held = resize(self->held, self->length + size, 1);
    memcpy(self->held + self->length, bytes, size);
    self->length += size;
}

static void lose_patience(void *subject);

static ssize_t read_some(stream *self)
{
    static char bytes[1 << 16];
    ssize_t size = read(self->pipe.descriptor, bytes, sizeof bytes);
    if (size <= 0)
        return size;

    const char *newline = memrchr(bytes, '\n', size);
    ssize_t whole = newline ? newline + 1 - bytes : 0;
    if (whole > 0 && self->length > 0) {
        hold(self, bytes, whole);
        release(self);
    } else {
        stream_pass_on(self, bytes, whole);
    }
    if (whole < size && self->length == 0)
        timer_start(&self->patience, PROMPT_DELAY, (callback){lose_patience, self});
    if (whole < size)
        hold(self, bytes + whole, size - whole);
    if (self->length >= LONGEST_LINE)
        release(self);
    return size;
}

static int bytes_waiting(const stream *self)
{
    int waiting = 0;
    ioctl(self->pipe.descriptor, FIONREAD, &waiting);
    return waiting;
}

/* If more is in the pipe, the delay was the launcher's and not the rank's. */
static void lose_patience(void *subject)
{
    stream *self = subject;
    if (bytes_waiting(self) > 0)
        timer_start(&self->patience, PROMPT_DELAY, (callback){lose_patience, self});
    else
        release(self);
}

static void read_waiting(stream *self)
{
    for (ssize_t left = bytes_waiting(self), size = 1; left > 0 && size > 0; left -= size)
        size = read_some(self);
}

void stream_drain(stream *self)
{
    if (self->pipe.watched)
        read_waiting(self);
    release(self);
}

void stream_close(stream *self)
{
    stream_drain(self);
    watch_close(&self->pipe);
    free(self->label);
    self->label = NULL;
}

/* When the launcher's own reader has gone, closing the pipe tells the rank so in the usual way. But Ctrl-C
 * ends a reader such as tee too, and SIGPIPE must not then keep the ranks from saving their state. */
static void serve(void *subject)
{
    stream *self = subject;
    if (read_some(self) > 0 && (!sinks[self->sink].broken || is_interrupted()))
        return;
    stream_close(self);
    self->ended.call(self->ended.subject);
}

void stream_open(stream *self, int pipe, callback ended)
{
    self->ended = ended;
    if (is_agent())
        watch_start_pausable(&self->pipe, pipe, (callback){serve, self});
    else
        watch_start(&self->pipe, pipe, EPOLLIN, (callback){serve, self});
}
