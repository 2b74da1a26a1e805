/* support/events.c: the one loop in which mpiexec waits. */
#include "support/events.h"

#include "base/wait.h"
#include "support/quit.h"

#include <errno.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

static int watches = -1, pausable_watches = -1;
static dn_list timers; /* soonest first */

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

static void serve_one(int set, int timeout)
{
    struct epoll_event event;
    if (epoll_wait(set, &event, 1, timeout) == 1) {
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

static timer *timer_at(dn_list_link *link)
{
    return link ? dn_container_of(link, timer, link) : NULL;
}

void timer_start(timer *self, int milliseconds, callback expired)
{
    timer_stop(self);
    *self = (timer){.due = now() + milliseconds, .expired = expired};
    dn_list_link *earlier = timers.last;
    while (earlier && timer_at(earlier)->due > self->due)
        earlier = earlier->previous;
    dn_list_insert_after(&timers, earlier, &self->link);
}

void timer_stop(timer *self)
{
    if (self->due != 0)
        dn_list_remove(&timers, &self->link);
    self->due = 0;
}

void events_step(void)
{
    timer *soonest = timer_at(timers.first);
    int64_t timeout = soonest ? soonest->due - now() : -1;

    if (soonest && timeout <= 0) {
        timer_stop(soonest);
        soonest->expired.call(soonest->expired.subject);
    } else {
        serve_one(watches, timeout);
    }
}
