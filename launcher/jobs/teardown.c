/* jobs/teardown.c: decides when a job is over, ends jobs early, and frees them. */
#include "jobs/teardown.h"

#include "boot/ticket.h"
#include "jobs/gathering.h"
#include "jobs/key_values.h"
#include "jobs/net_addresses.h"
#include "jobs/pmi_socket.h"
#include "jobs/process_group.h"
#include "jobs/subjob.h"
#include "output/sink.h"
#include "support/state.h"
#include "tunnels/reach.h"
#include "tunnels/tree.h"
#include "tunnels/upstream.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* In milliseconds after the last rank's end. */
enum {
    LINGER = 2000,          /* what a failed job has left behind, such as a filter, may write for this long */
    TIME_TO_EXPLAIN = 20000 /* then mpiexec says why it still waits for what a successful job has left */
};

static void report_over(job *self, bool has_processes)
{
    if (!self->reported_over)
        gathering_send_up((frame){.kind = FRAME_OVER, .job = self->key, .value = has_processes}, NULL, 0);
    self->reported_over = true;
}

/* Closing the lifeline kills whatever is left of the process group. */
static void destroy(job *self)
{
    dn_list_remove(&jobs, &self->link);
    each_job (each)
        if (each->parent == self) {
            each->parent = self->parent;
            each->disconnected |= self->disconnected;
        }
    timer_stop(&self->escalation);
    each_rank (each, self) {
        output_close(&each->outputs[0]);
        output_close(&each->outputs[1]);
        pmi_socket_close(each->socket);
    }
    for (int i = 0; i < self->world_count; i++) {
        job_world *world = &self->worlds[i];
        if (world->members < self->local_size)
            job_world_close(world);
        net_addresses_free(world, self->size);
    }
    if (is_agent())
        report_over(self, false);
    else
        gathering_free(self->key);
    subjobs_free(self);
    bytes_clear(&self->spec);
    if (self->lifeline[0] >= 0) {
        close(self->lifeline[1]);
        close(self->lifeline[0]);
    }
    key_values_free(self);
    free(self->worlds);
    free(self->host_numbers);
    free(self->localities);
    free(self->ranks);
    free(self);
}

void job_release(job *self)
{
    if (self->lifeline[0] >= 0)
        dn_lifeline_disarm(self->lifeline[0]);
    subjobs_tell(self, FRAME_RELEASE);
    destroy(self);
}

static bool is_busy_here(const job *self)
{
    return !self->killed && (self->open_outputs > 0 || (self->saving && job_has_processes(self)));
}

static void explain_wait(void *unused)
{
    static bool has_explained;

    (void)unused;
    if (!has_explained && !launcher.is_ending)
        say("the ranks have ended, but a process that they started still has their output open; waiting for "
            "it");
    has_explained = true;
}

/* While all jobs are being ended, the timing is that of failure.c. */
static void await_leftovers(job *self)
{
    if (is_agent() || launcher.is_ending || self->killed || self->escalation.due != 0)
        return;
    if (self->failed)
        job_abandon_after(self, LINGER);
    else if (!self->spawned)
        timer_start(&self->escalation, TIME_TO_EXPLAIN, (callback){explain_wait, NULL});
}

void job_destroy_if_over(job *self)
{
    if (self->running > 0)
        return;
    if (self->subjobs > 0 || is_busy_here(self)) {
        await_leftovers(self);
    } else if (is_agent() && !self->killed && job_has_processes(self)) {
        report_over(self, true);
    } else if (is_agent() || launcher.is_ending || self->failed || self->abandoned) {
        subjobs_tell(self, FRAME_ABANDON);
        destroy(self);
    } else {
        job_release(self);
    }
}

void jobs_destroy_if_over(void)
{
    dn_list_each (link, &jobs)
        job_destroy_if_over(job_at(link));
}

void job_output_ended(void *subject)
{
    job *self = subject;
    self->open_outputs--;
    job_destroy_if_over(self);
}

void job_host_ended(job *self, const host *place)
{
    each_rank (each, self)
        if (each->host == place && each->pid != 0)
            rank_mark_ended(each);
    self->subjobs--;
    job_destroy_if_over(self);
}

/* An agent passes on what comes from mpiexec, and keeps to its own host with what it does by itself. */
static void tell_all_hosts(frame head)
{
    if (!is_agent())
        tree_broadcast(head);
}

void jobs_signal(int signal)
{
    each_job (each)
        job_signal_here(each, signal);
    if (launcher.is_ending)
        reach_stop();
    if (signal == SIGKILL)
        tunnels_shorten_time_limit();
    tell_all_hosts((frame){.kind = FRAME_SIGNAL, .value = signal});
    jobs_destroy_if_over();
}

void jobs_let_save(void)
{
    each_job (each)
        each->saving = true;
    tell_all_hosts((frame){.kind = FRAME_LET_SAVE});
}

void job_abandon(job *self)
{
    self->abandoned = true;
    job_signal_here(self, SIGKILL);
    subjobs_cancel(self);
    subjobs_tell(self, FRAME_ABANDON);
    job_destroy_if_over(self);
}

static void abandon(void *subject)
{
    job_abandon(subject);
}

void job_abandon_after(job *self, int milliseconds)
{
    timer_start(&self->escalation, milliseconds, (callback){abandon, self});
}

static void terminate(void *subject)
{
    job *self = subject;

    job_signal_here(self, SIGTERM);
    subjobs_tell(self, FRAME_TERMINATE);
    job_abandon_after(self, TIME_TO_CLEAN_UP);
}

static bool stems_from(const job *self, const job *ancestor)
{
    while (self && self != ancestor)
        self = self->parent;
    return self;
}

void job_end_with_descendants(const job *self)
{
    each_job (each)
        if (!each->abandoned && stems_from(each, self)) {
            each->abandoned = true;
            timer_start(&each->escalation, TIME_TO_EXIT, (callback){terminate, each});
        }
}
