/* tunnels/tunnel.c: frames, heartbeats, and telling when the other end is gone. */
#include "tunnels/tunnel.h"

#include "options/options.h"
#include "support/allocate.h"
#include "support/bytes.h"
#include "support/events.h"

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
#define GREETING GREETING_START DN_VERSION "/4\n"

/* Silence is counted in heartbeats and not on the clock, so that an end which was itself suspended blames
 * nobody. The rest of the time limit is for ending the job. */
enum { BEATS_IN_TIME_LIMIT = 30, SILENT_BEATS = 24 };

enum {
    LAST_SILENCE = 2500, /* milliseconds; see tunnels_shorten_time_limit */
    READ_SIZE = 1 << 16, /* what a pipe holds */
    BACKLOG = 1 << 20,   /* with more than this unsent, an agent stops reading its ranks and its children */
    LARGEST_PAYLOAD = 1 << 28
};

/* A newline follows the payload, because srun holds back unfinished lines. */
typedef struct {
    frame head;
    uint32_t size;
} frame_header;

struct tunnel {
    dn_list_link link;
    tunnel_listener listener;
    watch input, room;
    int output; /* -1 until it is connected */
    byte_queue arrived, unsent;
    bool as_agent, greeted, may_be_silent, is_impatient;
    int silent_beats;
};

static dn_list tunnels;
static bool is_shortened;
static timer heartbeat;
static int64_t last_beat;

/* If writing fails, reading will tell why. */
static void flush(void *subject)
{
    tunnel *self = subject;
    byte_queue *unsent = &self->unsent;

    if (!self->greeted || bytes_length(unsent) == 0)
        return;
    ssize_t written = write(self->output, unsent->bytes + unsent->start, bytes_length(unsent));
    unsent->start += written >= 0 ? (size_t)written : errno == EAGAIN ? 0 : bytes_length(unsent);
    if (bytes_length(unsent) == 0)
        watch_stop(&self->room);
    else if (!self->room.watched)
        watch_start(&self->room, self->output, EPOLLOUT, (callback){flush, self});
    if (self->as_agent)
        events_pause(bytes_length(unsent) > BACKLOG);
}

void tunnel_send(tunnel *self, frame head, const void *payload, size_t size)
{
    bytes_append(&self->unsent, &(frame_header){head, size}, sizeof(frame_header));
    bytes_append(&self->unsent, payload, size);
    bytes_append(&self->unsent, "\n", 1);
    flush(self);
}

/* These two give what is wrong, or NULL. */
static const char *find_greeting(tunnel *self)
{
    byte_queue *arrived = &self->arrived;
    const char *end = arrived->bytes + arrived->end;
    const char *found = memmem(arrived->bytes + arrived->start, bytes_length(arrived), GREETING_START,
                               strlen(GREETING_START));

    if (!found)
        arrived->start = arrived->end - dn_min(bytes_length(arrived), strlen(GREETING_START));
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

static const char *deliver_frames(tunnel *self)
{
    static const char garbled[] = "something other than Dunlin writes to the remote shell's output";
    byte_queue *arrived = &self->arrived;
    frame_header next;

    while (bytes_length(arrived) >= sizeof next) {
        memcpy(&next, arrived->bytes + arrived->start, sizeof next);
        if ((uint32_t)next.head.kind > FRAME_FAIL || next.size > LARGEST_PAYLOAD)
            return garbled;
        if (bytes_length(arrived) <= sizeof next + next.size)
            break;
        char *payload = arrived->bytes + arrived->start + sizeof next;
        if (payload[next.size] != '\n')
            return garbled;
        payload[next.size] = '\0';
        arrived->start += sizeof next + next.size + 1;
        self->may_be_silent = false;
        if (next.head.kind != FRAME_HEARTBEAT)
            self->listener.received(self->listener.subject, next.head, payload, next.size);
    }
    return NULL;
}

static void receive(void *subject)
{
    tunnel *self = subject;
    ssize_t size = read(self->input.descriptor, bytes_make_room(&self->arrived, READ_SIZE), READ_SIZE);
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
    return dn_min(options.link_seconds, USUAL_LINK_SECONDS) * 1000 / BEATS_IN_TIME_LIMIT;
}

int tunnels_keep_alive(void)
{
    if (dn_list_is_empty(&tunnels))
        return -1;
    if (now() - last_beat >= beat_interval()) {
        last_beat = now();
        dn_list_each (link, &tunnels) {
            tunnel *each = dn_container_of(link, tunnel, link);
            if (each->greeted && bytes_length(&each->unsent) == 0)
                tunnel_send(each, (frame){.kind = FRAME_HEARTBEAT}, NULL, 0);
            else
                flush(each);
        }
    }
    return beat_interval();
}

/* A short time limit does not make logging in any quicker. In milliseconds. */
static int64_t longest_silence(const tunnel *self)
{
    int64_t seconds = self->greeted ? options.link_seconds : dn_max(options.link_seconds, USUAL_LINK_SECONDS);
    int64_t usual = seconds * 1000 * SILENT_BEATS / BEATS_IN_TIME_LIMIT;
    if (self->is_impatient && !self->greeted)
        usual /= 3;
    return is_shortened ? dn_min(usual, LAST_SILENCE) : usual;
}

static bool is_silent(const tunnel *self)
{
    struct pollfd unread = {.fd = self->input.descriptor, .events = POLLIN};
    return self->output >= 0 && !self->may_be_silent && !(self->greeted && poll(&unread, 1, 0) > 0);
}

/* A large job's addresses pass only once, and should not leave their room behind in every tunnel. */
static void free_if_empty(byte_queue *self)
{
    if (bytes_length(self) == 0)
        bytes_clear(self);
}

static void beat(void *unused)
{
    (void)unused;
    tunnels_keep_alive();
    dn_list_each (link, &tunnels) {
        tunnel *each = dn_container_of(link, tunnel, link);
        free_if_empty(&each->arrived);
        free_if_empty(&each->unsent);
        if (is_silent(each) && (int64_t)++each->silent_beats * beat_interval() >= longest_silence(each)) {
            char reason[64];
            snprintf(reason, sizeof reason, "it has not answered for %g s", longest_silence(each) / 1000.0);
            each->listener.lost(each->listener.subject, reason);
        }
    }
    tunnels_restart_heartbeat();
}

void tunnels_restart_heartbeat(void)
{
    if (!dn_list_is_empty(&tunnels))
        timer_start(&heartbeat, beat_interval(), (callback){beat, NULL});
}

tunnel *tunnel_create(tunnel_listener listener)
{
    tunnel *self = allocate(1, sizeof *self);
    *self = (tunnel){.listener = listener, .output = -1};
    dn_list_prepend(&tunnels, &self->link);
    if (!self->link.next)
        tunnels_restart_heartbeat();
    return self;
}

void tunnel_connect(tunnel *self, int input, int output, bool as_agent)
{
    fcntl(input, F_SETFL, O_NONBLOCK);
    fcntl(output, F_SETFL, O_NONBLOCK);
    watch_start(&self->input, input, EPOLLIN, (callback){receive, self});
    self->output = output;
    self->greeted = self->as_agent = as_agent;
    if (as_agent)
        bytes_append(&self->unsent, GREETING, strlen(GREETING));
    flush(self);
}

void tunnel_close(tunnel *self)
{
    dn_list_remove(&tunnels, &self->link);
    watch_close(&self->input);
    watch_stop(&self->room);
    if (self->output >= 0)
        close(self->output);
    bytes_clear(&self->arrived);
    bytes_clear(&self->unsent);
    free(self);
}

void tunnel_be_impatient(tunnel *self)
{
    self->is_impatient = true;
}

void tunnel_make_pausable(tunnel *self)
{
    watch_stop(&self->input);
    watch_start_pausable(&self->input, self->input.descriptor, (callback){receive, self});
}

void tunnel_expect_silence(tunnel *self)
{
    self->may_be_silent = true;
}

void tunnels_shorten_time_limit(void)
{
    is_shortened = true;
}
