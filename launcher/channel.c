/* channel.c: frames, heartbeats, and telling when the other end is gone. */
#include "channel.h"

#include "base/compiler.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

/* The number after the slash counts changes to the frames. */
#define GREETING_START "\ndunlin-agent "
#define GREETING GREETING_START DN_VERSION "/2\n"

/* Silence is counted in heartbeats and not on the clock, so that an end which was itself suspended blames
 * nobody. The part of the patience that is left over is for ending the job. */
enum { BEATS_IN_PATIENCE = 30, SILENT_BEATS = 24, USUAL_PATIENCE = 30 };

enum {
    LAST_SILENCE = 2500, /* milliseconds; see channels_lose_patience */
    READ_SIZE = 1 << 16, /* what a pipe holds */
    BACKLOG = 1 << 20,   /* with more than this unsent, an agent stops reading its ranks' output */
    LARGEST_PAYLOAD = 1 << 28
};

/* A newline follows the payload, because srun holds back unfinished lines. */
typedef struct {
    frame head;
    uint32_t size;
} envelope;

typedef struct {
    char *bytes;
    size_t start, end, room;
} queue;

struct channel {
    channel *next;
    channel_listener listener;
    watch input, room;
    int output; /* -1 until it is connected */
    queue arrived, unsent;
    bool as_agent, greeted, excused;
    int silent_beats;
};

static channel *channels;
static int patience = USUAL_PATIENCE;
static bool impatient;
static timer pulse;
static int64_t last_beat;

static size_t length_of(const queue *self)
{
    return self->end - self->start;
}

static char *make_room(queue *self, size_t size)
{
    if (self->start > 0 && self->start >= length_of(self)) {
        memmove(self->bytes, self->bytes + self->start, length_of(self));
        self->end -= self->start;
        self->start = 0;
    }
    if (self->end + size > self->room)
        self->bytes = resize(self->bytes, self->room = 2 * (self->end + size), 1);
    return self->bytes + self->end;
}

static void append(queue *self, const void *bytes, size_t size)
{
    if (size > 0)
        memcpy(make_room(self, size), bytes, size);
    self->end += size;
}

/* If writing fails, reading will tell why. */
static void flush(void *subject)
{
    channel *self = subject;
    queue *unsent = &self->unsent;

    if (!self->greeted || length_of(unsent) == 0)
        return;
    ssize_t written = write(self->output, unsent->bytes + unsent->start, length_of(unsent));
    unsent->start += written >= 0 ? (size_t)written : errno == EAGAIN ? 0 : length_of(unsent);
    if (length_of(unsent) == 0)
        watch_stop(&self->room);
    else if (!self->room.watched)
        watch_start(&self->room, self->output, EPOLLOUT, (callback){flush, self});
    if (self->as_agent)
        events_pause(length_of(unsent) > BACKLOG);
}

void channel_send(channel *self, frame head, const void *payload, size_t size)
{
    append(&self->unsent, &(envelope){head, size}, sizeof(envelope));
    append(&self->unsent, payload, size);
    append(&self->unsent, "\n", 1);
    flush(self);
}

/* These two give what is wrong, or NULL. */
static const char *find_greeting(channel *self)
{
    queue *arrived = &self->arrived;
    const char *end = arrived->bytes + arrived->end;
    const char *found =
        memmem(arrived->bytes + arrived->start, length_of(arrived), GREETING_START, strlen(GREETING_START));

    if (!found)
        arrived->start = arrived->end - dn_min(length_of(arrived), strlen(GREETING_START));
    if (!found || !memchr(found + 1, '\n', end - found - 1))
        return NULL;
    if (strncmp(found, GREETING, dn_min(strlen(GREETING), (size_t)(end - found))) != 0)
        return "its mpiexec is of another version, or the remote shell uses a terminal";
    arrived->start = found + strlen(GREETING) - arrived->bytes;
    self->greeted = true;
    flush(self);
    self->listener.greeted(self->listener.subject);
    return NULL;
}

static const char *deliver_frames(channel *self)
{
    static const char garbled[] = "something other than Dunlin writes to the remote shell's output";
    queue *arrived = &self->arrived;
    envelope next;

    while (length_of(arrived) >= sizeof next) {
        memcpy(&next, arrived->bytes + arrived->start, sizeof next);
        if ((uint32_t)next.head.kind > FRAME_FAIL || next.size > LARGEST_PAYLOAD)
            return garbled;
        if (length_of(arrived) <= sizeof next + next.size)
            break;
        char *payload = arrived->bytes + arrived->start + sizeof next;
        if (payload[next.size] != '\n')
            return garbled;
        payload[next.size] = '\0';
        arrived->start += sizeof next + next.size + 1;
        self->excused = false;
        if (next.head.kind != FRAME_HEARTBEAT)
            self->listener.received(self->listener.subject, next.head, payload, next.size);
    }
    return NULL;
}

static void receive(void *subject)
{
    channel *self = subject;
    ssize_t size = read(self->input.descriptor, make_room(&self->arrived, READ_SIZE), READ_SIZE);
    const char *fault = NULL;

    if (size < 0 && errno == EAGAIN)
        return;
    if (size > 0)
        self->arrived.end += size;
    else
        fault = "the connection has closed";
    if (!fault && !self->greeted)
        fault = find_greeting(self);
    if (!fault && self->greeted) {
        self->silent_beats = 0;
        fault = deliver_frames(self);
    }
    if (fault)
        self->listener.lost(self->listener.subject, fault);
}

static int beat_interval(void)
{
    return dn_min(patience, USUAL_PATIENCE) * 1000 / BEATS_IN_PATIENCE;
}

int channels_keep_alive(void)
{
    if (!channels)
        return -1;
    if (now() - last_beat >= beat_interval()) {
        last_beat = now();
        for (channel *each = channels; each; each = each->next)
            if (each->greeted && length_of(&each->unsent) == 0)
                channel_send(each, (frame){.kind = FRAME_HEARTBEAT}, NULL, 0);
            else
                flush(each);
    }
    return beat_interval();
}

/* A short patience does not make logging in any quicker. In milliseconds. */
static int64_t longest_silence(const channel *self)
{
    int64_t seconds = self->greeted ? patience : dn_max(patience, USUAL_PATIENCE);
    int64_t usual = seconds * 1000 * SILENT_BEATS / BEATS_IN_PATIENCE;
    return impatient ? dn_min(usual, LAST_SILENCE) : usual;
}

static bool is_silent(const channel *self)
{
    struct pollfd unread = {.fd = self->input.descriptor, .events = POLLIN};
    return self->output >= 0 && !self->excused && !(self->greeted && poll(&unread, 1, 0) > 0);
}

static void beat(void *unused)
{
    channels_keep_alive();
    for (channel *each = channels, *next; each; each = next) {
        next = each->next;
        if (is_silent(each) && (int64_t)++each->silent_beats * beat_interval() >= longest_silence(each)) {
            char reason[64];
            snprintf(reason, sizeof reason, "it has not answered for %g s", longest_silence(each) / 1000.0);
            each->listener.lost(each->listener.subject, reason);
        }
    }
    if (channels)
        timer_start(&pulse, beat_interval(), (callback){beat, unused});
}

channel *channel_create(channel_listener listener)
{
    channel *self = allocate(1, sizeof *self);
    *self = (channel){.next = channels, .listener = listener, .output = -1};
    if (!channels)
        timer_start(&pulse, beat_interval(), (callback){beat, NULL});
    return channels = self;
}

void channel_connect(channel *self, int input, int output, bool as_agent)
{
    fcntl(input, F_SETFL, O_NONBLOCK);
    fcntl(output, F_SETFL, O_NONBLOCK);
    watch_start(&self->input, input, EPOLLIN, (callback){receive, self});
    self->output = output;
    self->greeted = self->as_agent = as_agent;
    if (as_agent)
        append(&self->unsent, GREETING, strlen(GREETING));
    flush(self);
}

void channel_close(channel *self)
{
    channel **place = &channels;
    while (*place != self)
        place = &(*place)->next;
    *place = self->next;
    watch_close(&self->input);
    watch_stop(&self->room);
    if (self->output >= 0)
        close(self->output);
    free(self->arrived.bytes);
    free(self->unsent.bytes);
    free(self);
}

void channel_excuse(channel *self)
{
    self->excused = true;
}

void channels_set_patience(int seconds)
{
    patience = seconds;
    if (channels)
        timer_start(&pulse, beat_interval(), (callback){beat, NULL});
}

int channels_patience(void)
{
    return patience;
}

void channels_lose_patience(void)
{
    impatient = true;
}
