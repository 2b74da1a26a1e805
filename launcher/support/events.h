/* support/events.h: the one loop in which mpiexec waits. Nothing in it polls: it sleeps until a descriptor is
 * ready or a timer that was set for a reason runs out. */
#pragma once

#include "base/list.h"

typedef struct {
    void (*call)(void *subject);
    void *subject;
} callback;

/* A watch and a timer belong to their caller, and must stay in place until they are stopped. */
typedef struct {
    int descriptor;
    bool watched;
    callback ready;
    int set; /* the epoll descriptor that it is in */
} watch;

typedef struct {
    int64_t due; /* 0 unless it is running */
    callback expired;
    dn_list_link link;
} timer;

/* `condition` is EPOLLIN or EPOLLOUT. Stopping or closing a watch that is not watched does nothing. */
void watch_start(watch *self, int descriptor, uint32_t condition, callback ready);
void watch_stop(watch *self);
void watch_close(watch *self);

/* A pausable watch for EPOLLIN is not served between events_pause(true) and events_pause(false). */
void watch_start_pausable(watch *self, int descriptor, callback ready);
void events_pause(bool paused);

/* Milliseconds on the monotonic clock. */
int64_t now(void);

void timer_start(timer *self, int milliseconds, callback expired);
void timer_stop(timer *self);

/* Waits for one event and handles it. One at a time, so that a callback may free any other's subject. */
void events_step(void);
