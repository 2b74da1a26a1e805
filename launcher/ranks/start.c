/* ranks/start.c: places a job, and starts its ranks here and on other hosts. */
#include "ranks/start.h"

#include "jobs/pmi_socket.h"
#include "jobs/subjob.h"
#include "placement/placement.h"
#include "ranks/affinity.h"
#include "ranks/child.h"
#include "ranks/command.h"
#include "ranks/java.h"
#include "ranks/redirect.h"
#include "ranks/verdict.h"
#include "support/allocate.h"
#include "tunnels/reach.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool start_ranks(job *self, const job_spec *spec, const command commands[], start_failure *failure)
{
    bool started = true;

    if (self->local_size > MAX_RANKS_ON_HOST)
        return refuse(failure, STATUS_USAGE, "a job can have at most %d processes on a host",
                      MAX_RANKS_ON_HOST);
    if (!affinity_prepare(self, spec, failure))
        return false;
    if (!job_world_at(self, 0) || pipe2(self->lifeline, O_CLOEXEC) != 0)
        return refuse(failure, STATUS_FAILED, "cannot prepare the job: %s", strerror(errno));
    for (int i = 0, local_rank = 0; started && i < self->count; i++) {
        rank *next = &self->ranks[i];
        if (rank_is_remote(next))
            continue;
        dn_cpus cpus;
        started =
            child_start(next, local_rank, &commands[next->appnum], affinity_of(spec, next, local_rank, &cpus),
                        next->number == spec->input_rank, failure);
        if (spec->binding.reported)
            affinity_report(spec, next, local_rank);
        local_rank++;
        tunnels_keep_alive(); /* starting many ranks from a slow file system can take minutes */
    }
    return started;
}

/* A program need exist only on the hosts that run it. */
static bool start_here(job *self, const job_spec *spec, start_failure *failure)
{
    command *commands = allocate(spec->program_count, sizeof *commands);
    bool started = true;

    for (const rank *each = self->ranks; started && each < self->ranks + self->count; each++)
        if (!rank_is_remote(each) && !commands[each->appnum].words) {
            started = command_prepare(&commands[each->appnum], spec, &spec->programs[each->appnum], failure);
            if (started) {
                java_add_classes(&commands[each->appnum]);
                redirect_command(&commands[each->appnum]);
            }
        }
    started = started && (self->local_size == 0 || start_ranks(self, spec, commands, failure));
    for (int i = 0; i < spec->program_count; i++)
        command_free(&commands[i]);
    free(commands);
    return started;
}

void start_job(job_spec *spec, rank *spawner)
{
    start_failure failure;

    bool placed = spec_size(spec) > MAX_RANKS
                      ? refuse(&failure, STATUS_USAGE, "a job can have at most %d processes", MAX_RANKS)
                      : placement_choose(spec, spawner ? spawner->host : this_host(), &failure);
    if (!placed) {
        report_start(spawner, &failure);
        return;
    }
    if (!spawner)
        reach_plan(spec->host_numbers, spec_size(spec));
    spec->facts = dn_job_facts_draw(spec_size(spec));
    job *self = job_create(spec, 0, 0);
    if (spawner) {
        self->parent = spawner->job;
        self->spawner.job = spawner->job->key;
        self->spawner.rank = spawner->number;
    }
    bool started = start_here(self, spec, &failure);
    if (started)
        subjobs_start(self, spec);
    job_host_started(self, started ? NULL : &failure);
}

void start_subjob(const job_spec *spec, int key, int rank_here)
{
    start_failure failure;
    job *self = job_create(spec, key, rank_here);
    job_host_started(self, start_here(self, spec, &failure) ? NULL : &failure);
}

void job_adopt(int socket)
{
    job_spec alone = {
        .programs = &(program){.processes = 1}, .program_count = 1, .host_numbers = &this_host()->number};
    job *self = job_create(&alone, 0, 0);

    self->adopted = true;
    rank_mark_started(&self->ranks[0], dn_socket_peer(socket));
    self->ranks[0].active = true;
    pmi_socket_open(socket, &self->ranks[0]);
}
