/* tunnels/tunnel.h: frames between an agent and its parent, over the standard input and output of a remote
 * shell.
 *
 * The agent speaks first, with a greeting; whatever comes before that is from a login script. Both ends
 * then send heartbeats, and give up on an end that stays silent. Sending never blocks and never calls back.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    FRAME_HEARTBEAT,
    FRAME_LINE, /* a line of PMI from a rank, or the answer to one */

    /* These make the tree; see tree.h. */
    FRAME_REACH,
    FRAME_REACHED,
    FRAME_LOST,

    /* These are merged on their way up; see jobs/gathering.h. The last three also come down. */
    FRAME_STARTED,   /* the numbers of hosts that have started their ranks */
    FRAME_JOINED,    /* the numbers of ranks that have joined their next world */
    FRAME_ADDRESSES, /* `rank` lines of "RANK ADDRESS", for world number `value` */
    FRAME_BARRIER,   /* `value` ranks have entered it; or it is open */
    FRAME_HURRY,

    /* From mpiexec. */
    FRAME_START,         /* a spec, as spec_to_text gives it */
    FRAME_TERMINATE,     /* SIGTERM for the job */
    FRAME_ABANDON,       /* SIGKILL for the job */
    FRAME_RELEASE,       /* the job has succeeded, so what it has left behind may run on */
    FRAME_LET_SAVE,      /* see jobs_let_save */
    FRAME_SIGNAL,        /* `value` is for all ranks */
    FRAME_INPUT,         /* the next piece of standard input; empty at its end */
    FRAME_OUTPUT_CLOSED, /* nobody reads what the ranks write to descriptor `value` */
    FRAME_INSPECT,       /* the rank is part of a survey */

    /* From an agent. */
    FRAME_NOT_STARTED, /* `value` is a status, with its reason */
    FRAME_OUTPUT,      /* what the rank wrote to descriptor `value` */
    FRAME_SPAWN,       /* the rank's spawn spec */
    FRAME_ENDED,       /* `value` is the rank's wait status */
    FRAME_OVER, /* the job is over on this host; a `value` of 1 says that it has left processes behind */
    FRAME_INPUT_WANTED, /* there is room for a piece of standard input */
    FRAME_SAY,          /* a message for the user */
    FRAME_FAIL          /* the same, and `value` is the status with which to end */
} frame_kind;

enum { EVERY_HOST = -1, HOSTS_OF_JOB = -2 };

typedef struct {
    int32_t kind, job, rank, value;
    int32_t host; /* on the way up, whom it is from; on the way down, whom it is for */
} frame;

typedef struct tunnel tunnel;

/* A zero byte follows the payload, which lasts for the call. A listener may close the tunnel only in `lost`.
 */
typedef struct {
    void (*greeted)(void *subject);
    void (*received)(void *subject, frame head, const char *payload, size_t size);
    void (*lost)(void *subject, const char *reason);
    void *subject;
} tunnel_listener;

/* Frames may be sent at once. They wait for the greeting, which the agent's end sends as it connects. */
tunnel *tunnel_create(tunnel_listener listener);
void tunnel_connect(tunnel *self, int input, int output, bool as_agent);
void tunnel_close(tunnel *self);

void tunnel_send(tunnel *self, frame head, const void *payload, size_t size);

/* Gives the other end only a third of the usual time to log in. */
void tunnel_be_impatient(tunnel *self);

/* From now on it is not read while this agent's own parent is behind with reading. */
void tunnel_make_pausable(tunnel *self);

/* The other end is about to be suspended, and may be silent until its next frame. */
void tunnel_expect_silence(tunnel *self);

/* For one who waits outside the event loop: sends any heartbeats that are due. Gives the milliseconds until
 * the next, or -1. */
int tunnels_keep_alive(void);

/* Call it when `options.link_seconds` has changed. */
void tunnels_restart_heartbeat(void);

/* For when the ranks have been killed: from then on, a silent host is given up within seconds. */
void tunnels_shorten_time_limit(void);
