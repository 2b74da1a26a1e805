/* output/output.c: passes the ranks' output on in whole lines. */
#include "output/output.h"

#include "output/sink.h"
#include "support/allocate.h"
#include "support/state.h"
#include "tunnels/upstream.h"

#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    PROMPT_DELAY = 250,    /* milliseconds for which an unfinished line is held */
    LONGEST_LINE = 1 << 24 /* a longer one is passed on in pieces */
};

bool output_pass_on(const rank_output *self, const char *bytes, size_t size)
{
    if (size == 0)
        return true;
    if (is_agent())
        upstream_send((frame){FRAME_OUTPUT, self->job, self->rank, self->sink}, bytes, size);
    else
        sink_write(self->sink, self, self->label, bytes, size);
    return !sink_is_broken(self->sink);
}

static void release(rank_output *self)
{
    timer_stop(&self->prompt_delay);
    output_pass_on(self, self->held, self->length);
    free(self->held);
    self->held = NULL;
    self->length = 0;
}

static void hold(rank_output *self, const char *bytes, size_t size)
{
    self->held = resize(self->held, self->length + size, 1);
    memcpy(self->held + self->length, bytes, size);
    self->length += size;
}

static void release_prompt(void *subject);

static ssize_t read_some(rank_output *self)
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
        output_pass_on(self, bytes, whole);
    }
    if (whole < size && self->length == 0)
        timer_start(&self->prompt_delay, PROMPT_DELAY, (callback){release_prompt, self});
    if (whole < size)
        hold(self, bytes + whole, size - whole);
    if (self->length >= LONGEST_LINE)
        release(self);
    return size;
}

static int bytes_waiting(const rank_output *self)
{
    int waiting = 0;
    ioctl(self->pipe.descriptor, FIONREAD, &waiting);
    return waiting;
}

/* If more is in the pipe, the delay was the launcher's and not the rank's. */
static void release_prompt(void *subject)
{
    rank_output *self = subject;
    if (bytes_waiting(self) > 0)
        timer_start(&self->prompt_delay, PROMPT_DELAY, (callback){release_prompt, self});
    else
        release(self);
}

static void read_waiting(rank_output *self)
{
    for (ssize_t left = bytes_waiting(self), size = 1; left > 0 && size > 0; left -= size)
        size = read_some(self);
}

void output_drain(rank_output *self)
{
    if (self->pipe.watched)
        read_waiting(self);
    release(self);
}

void output_close(rank_output *self)
{
    output_drain(self);
    watch_close(&self->pipe);
    free(self->label);
    self->label = NULL;
}

/* When the launcher's own reader has gone, closing the pipe tells the rank so in the usual way. But Ctrl-C
 * ends a reader such as tee too, and SIGPIPE must not then keep the ranks from saving their state. */
static void serve(void *subject)
{
    rank_output *self = subject;
    if (read_some(self) > 0 && (!sink_is_broken(self->sink) || launcher.is_interrupted))
        return;
    output_close(self);
    self->ended.call(self->ended.subject);
}

void output_open(rank_output *self, int pipe, callback ended)
{
    self->ended = ended;
    if (is_agent())
        watch_start_pausable(&self->pipe, pipe, (callback){serve, self});
    else
        watch_start(&self->pipe, pipe, EPOLLIN, (callback){serve, self});
}
