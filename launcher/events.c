/* events.c: the one loop in which mpiexec waits. */
#include "events.h"

#include "base/wait.h"
#include "support.h"

#include <errno.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

static int watches = -1, pausable_watches = -1;
static timer *timers; /* soonest first */

int64_t now(void)
{
    return dn_now() / DN_MILLISECOND;
}

static void add_watch(int *set, watch *self, int descriptor, uint32_t condition, callback ready)
{
    if (descriptor < 0 || (*set < 0 && (*set = epoll_create1(EPOLL_CLOEXEC)) < 0))
        quit(STATUS_FAILED, "cannot open a descriptor: %s", strerror(errno));
    *self = (watch){descriptor, true, ready, *set};
    if (epoll_ctl(*set, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){condition, {.ptr = self}}) != 0)
        quit(STATUS_FAILED, "cannot watch a descriptor: %s", strerror(errno));
}

static void serve_one(int set, int patience)
{
    struct epoll_event event;
    if (epoll_wait(set, &event, 1, patience) == 1) {
        const watch *ready = event.data.ptr;
        ready->ready.call(ready->ready.subject);
    }
}

void watch_start(watch *self, int descriptor, uint32_t condition, callback ready)
{
    add_watch(&watches, self, descriptor, condition, ready);
}

static void serve_pausable(void *unused)
{
    (void)unused;
    serve_one(pausable_watches, 0);
}

void watch_start_pausable(watch *self, int descriptor, callback ready)
{
    bool first = pausable_watches < 0;
    add_watch(&pausable_watches, self, descriptor, EPOLLIN, ready);
    if (first)
        events_pause(false);
}

void events_pause(bool paused)
{
    static watch all;
    if (paused)
        watch_stop(&all);
    else if (!all.watched && pausable_watches >= 0)
        watch_start(&all, pausable_watches, EPOLLIN, (callback){serve_pausable, NULL});
}

void watch_stop(watch *self)
{
    if (self->watched)
        epoll_ctl(self->set, EPOLL_CTL_DEL, self->descriptor, NULL);
    self->watched = false;
}

void watch_close(watch *self)
{
    if (!self->watched)
        return;
    watch_stop(self);
    close(self->descriptor);
}

void timer_start(timer *self, int milliseconds, callback expired)
{
    timer_stop(self);
    int64_t due = now() + milliseconds;
    timer **place = &timers;
    while (*place && (*place)->due <= due)
        place = &(*place)->next;
    *self = (timer){due, expired, *place};
    *place = self;
}

void timer_stop(timer *self)
{
    if (self->due == 0)
        return;
    timer **place = &timers;
    while (*place != self)
        place = &(*place)->next;
    *place = self->next;
    self->due = 0;
}

void events_step(void)
{
    timer *soonest = timers;
    int64_t patience = soonest ? soonest->due - now() : -1;

    if (soonest && patience <= 0) {
        timer_stop(soonest);
        soonest->expired.call(soonest->expired.subject);
    } else {
        serve_one(watches, patience);
    }
}
