/* channel.h: frames between mpiexec and an agent, over the standard input and output of a remote shell.
 *
 * The agent speaks first, with a greeting; whatever comes before that is a login script's chatter. Both ends
 * then send heartbeats, and give up on an end that stays silent. Sending never blocks and never calls back.
 */
#pragma once

#include "events.h"
#include "support.h"

typedef enum {
    FRAME_HEARTBEAT,
    FRAME_LINE, /* a line of PMI from a rank, or the answer to one */

    /* From mpiexec. */
    FRAME_START,     /* a plan, as plan_write gives it */
    FRAME_TERMINATE, /* SIGTERM for the job */
    FRAME_ABANDON,   /* SIGKILL for the job */
    FRAME_RELEASE,   /* the job has succeeded, so what it has left behind may run on */
    FRAME_LET_SAVE,  /* see jobs_let_save */
    FRAME_SIGNAL,    /* `value` is for all ranks */
    FRAME_INPUT,     /* the next piece of standard input; empty at its end */
    FRAME_UNREAD,    /* nobody reads what the ranks write to descriptor `value` */
    FRAME_INSPECT,   /* the rank is part of a survey */

    /* From an agent. */
    FRAME_STARTED, /* `value` is 0, or a status with its reason */
    FRAME_OUTPUT,  /* what the rank wrote to descriptor `value` */
    FRAME_SPAWN,   /* the rank's order */
    FRAME_ENDED,   /* `value` is the rank's wait status */
    FRAME_OVER, /* the job is over on this host; with a `value` of 1, processes are left that await a verdict
                 */
    FRAME_HUNGRY, /* there is room for a piece of standard input */
    FRAME_SAY,    /* a message for the user */
    FRAME_FAIL    /* the same, and `value` is the status with which to end */
} frame_kind;

typedef struct {
    int32_t kind, job, rank, value;
} frame;

typedef struct channel channel;

/* A zero byte follows the payload, which lasts for the call. A listener may close the channel only in `lost`.
 */
typedef struct {
    void (*greeted)(void *subject);
    void (*received)(void *subject, frame head, const char *payload, size_t size);
    void (*lost)(void *subject, const char *reason);
    void *subject;
} channel_listener;

/* Frames may be sent at once. They wait for the greeting, which the agent's end sends as it connects. */
channel *channel_create(channel_listener listener);
void channel_connect(channel *self, int input, int output, bool as_agent);
void channel_close(channel *self);

void channel_send(channel *self, frame head, const void *payload, size_t size);

/* The other end is about to be suspended, and may be silent until its next frame. */
void channel_excuse(channel *self);

/* For one who waits outside the event loop: sends any heartbeats that are due. Gives the milliseconds until
 * the next, or -1. */
int channels_keep_alive(void);

/* DUNLIN_LINK_SECONDS: the time within which a silent host ends the job. */
void channels_set_patience(int seconds);
int channels_patience(void);

/* Once the ranks have been killed, nothing is left to wait out an outage for. */
void channels_lose_patience(void);
