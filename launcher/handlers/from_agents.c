/* handlers/from_agents.c: acts on what the agents report. */
#include "handlers/from_agents.h"

#include "handlers/from_ranks.h"
#include "jobs/failure.h"
#include "jobs/gathering.h"
#include "jobs/subjob.h"
#include "jobs/teardown.h"
#include "output/input.h"
#include "output/sink.h"
#include "ranks/verdict.h"
#include "support/allocate.h"
#include "support/state.h"
#include "support/text.h"
#include "tunnels/tree.h"
#include "tunnels/upstream.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void note_start(subjob *self, int status, const char *reason)
{
    start_failure failure;

    self->started = true;
    refuse(&failure, status, "on host %s: %s", self->host->name, reason);
    job_host_started(self->job, status == 0 ? NULL : &failure);
}

static void end_subjob(subjob *self, bool has_processes)
{
    subjob ended = *self;

    if (has_processes)
        self->is_over = true;
    else
        subjob_free(self);
    if (!ended.is_over)
        job_host_ended(ended.job, ended.host);
}

static void pass_output(rank *writer, int descriptor, const char *bytes, size_t size)
{
    if (!output_pass_on(&writer->outputs[descriptor == STDERR_FILENO], bytes, size) &&
        !launcher.is_interrupted)
        tree_send((frame){FRAME_OUTPUT_CLOSED, .value = descriptor, .host = writer->host->number}, NULL, 0);
}

static void receive_for_rank(rank *self, frame head, const char *payload, size_t size)
{
    if (head.kind == FRAME_LINE)
        serve_pmi_line(self, payload);
    else if (head.kind == FRAME_OUTPUT)
        pass_output(self, head.value, payload, size);
    else if (head.kind == FRAME_SPAWN)
        serve_spawn(self, payload, size);
    else if (head.kind == FRAME_ENDED && self->pid != 0)
        rank_ended(self, head.value);
}

/* The frame's job on that host, unless it is over or the frame's sender cannot speak for it. */
static subjob *find_subjob(frame head, int place)
{
    if (tree_branch_of(place) != tree_branch_of(head.host))
        return NULL;
    subjob *found = subjob_find(host_numbered(place), head.job);
    return found && !found->is_over && found->job->hosts_awaited == 0 ? found : NULL;
}

static void serve_number(frame head, int number)
{
    if (head.kind == FRAME_STARTED) {
        subjob *found = find_subjob(head, number);
        if (found && !found->started)
            note_start(found, 0, "");
        return;
    }
    const job *owner = job_with_key(head.job);
    rank *joined = owner ? job_rank(owner, number) : NULL;
    if (joined && find_subjob(head, joined->host->number))
        rank_join(joined, 0);
}

static void serve_numbers(frame head, const char *payload, size_t size)
{
    for (int32_t number; size >= sizeof number; size -= sizeof number, payload += sizeof number) {
        memcpy(&number, payload, sizeof number);
        serve_number(head, number);
    }
}

/* False unless it is one of those that mpiexec and agents treat alike. */
static bool serve_gathered(frame head, const char *payload, size_t size)
{
    if (head.kind == FRAME_ADDRESSES)
        serve_addresses(head, payload, size);
    else if (head.kind == FRAME_BARRIER)
        serve_barrier_entries(head.job, head.value);
    else if (head.kind == FRAME_HURRY)
        gathering_hurry(head.job);
    else
        return false;
    return true;
}

void serve_agent_frame(frame head, const char *payload, size_t size)
{
    if (serve_gathered(head, payload, size))
        return;
    host *source = host_numbered(head.host);
    subjob *found = find_subjob(head, head.host);
    rank *subject = found ? job_rank(found->job, head.rank) : NULL;

    if (head.kind == FRAME_STARTED || head.kind == FRAME_JOINED)
        serve_numbers(head, payload, size);
    else if (head.kind == FRAME_INPUT_WANTED)
        input_read_for(source);
    else if (head.kind == FRAME_SAY)
        say("on host %s: %s", source->name, payload);
    else if (head.kind == FRAME_FAIL)
        fail(head.value, "on host %s: %s", source->name, payload);
    else if (head.kind == FRAME_NOT_STARTED && found && !found->started)
        note_start(found, head.value, payload);
    else if (head.kind == FRAME_OVER && subjob_find(source, head.job))
        end_subjob(subjob_find(source, head.job), head.value);
    else if (subject && subject->host == source)
        receive_for_rank(subject, head, payload, size);
}

void relay_agent_frame(frame head, const char *payload, size_t size)
{
    if (head.kind == FRAME_STARTED || head.kind == FRAME_JOINED) {
        gathering_add(head, payload, size);
    } else if (!serve_gathered(head, payload, size)) {
        if (head.kind != FRAME_OUTPUT)
            gathering_flush(head.job);
        upstream_relay(head, payload, size);
    }
}

/* Such as "ranks 2-3,6"; or NULL if none is running there. */
static char *name_ranks(const job *owner, const host *place)
{
    int *numbers = allocate(owner->count, sizeof *numbers), count = 0;

    each_rank (each, owner)
        if (each->host == place && each->pid != 0)
            numbers[count++] = each->number;
    char *list = describe_numbers(numbers, count);
    char *name =
        format("rank%s %.200s%s", count > 1 ? "s" : "", list, owner->spawned ? " of a spawned job" : "");
    free(list);
    free(numbers);
    if (count > 0)
        return name;
    free(name);
    return NULL;
}

/* Losing a host is no failure if all its ranks have ended. A failure to start may free the subjob. */
void serve_lost_agent(host *source, const char *reason)
{
    while (!dn_list_is_empty(&source->subjobs)) {
        subjob *found = dn_container_of(source->subjobs.first, subjob, link);
        char *ranks = name_ranks(found->job, source);
        if (!found->started && !found->is_over) {
            char *story = format("cannot start %s: %s", ranks, reason);
            note_start(found, STATUS_FAILED, story);
            free(story);
        } else {
            if (ranks && !found->job->abandoned)
                fail(STATUS_FAILED, "lost host %s, with %s: %s", source->name, ranks, reason);
            end_subjob(found, false);
        }
        free(ranks);
    }
}
