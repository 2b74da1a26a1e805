/* handlers/from_agents.c: acts on what the agents report. */
#include "handlers/from_agents.h"

#include "handlers/from_ranks.h"
#include "jobs/failure.h"
#include "jobs/subjob.h"
#include "jobs/teardown.h"
#include "output/input.h"
#include "output/sink.h"
#include "ranks/verdict.h"
#include "support/allocate.h"
#include "support/state.h"
#include "support/text.h"
#include "tunnels/shell.h"

#include <stdlib.h>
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
        shell_send(writer->host, (frame){.kind = FRAME_OUTPUT_CLOSED, .value = descriptor}, NULL, 0);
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

void serve_agent_frame(host *source, frame head, const char *payload, size_t size)
{
    subjob *found = subjob_find(source, head.job);
    rank *subject = found && !found->is_over ? job_rank(found->job, head.rank) : NULL;

    if (head.kind == FRAME_INPUT_WANTED)
        input_read_for(source);
    else if (head.kind == FRAME_SAY)
        say("on host %s: %s", source->name, payload);
    else if (head.kind == FRAME_FAIL)
        fail(head.value, "on host %s: %s", source->name, payload);
    else if (head.kind == FRAME_STARTED && found && !found->started && !found->is_over)
        note_start(found, head.value, payload);
    else if (head.kind == FRAME_OVER && found)
        end_subjob(found, head.value);
    else if (subject && subject->host == source)
        receive_for_rank(subject, head, payload, size);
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

/* Losing a host is no failure if all its ranks have ended. */
void serve_lost_agent(host *source, const char *reason)
{
    while (!dn_list_is_empty(&source->subjobs)) {
        subjob *found = dn_container_of(source->subjobs.first, subjob, link);
        char *ranks = name_ranks(found->job, source);
        if (!found->started && !found->is_over) {
            char *story = format("cannot start %s: %s", ranks, reason);
            note_start(found, STATUS_FAILED, story);
            free(story);
        } else if (ranks && !found->job->abandoned) {
            fail(STATUS_FAILED, "lost host %s, with %s: %s", source->name, ranks, reason);
        }
        free(ranks);
        end_subjob(found, false);
    }
}
