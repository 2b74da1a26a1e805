/* handlers/from_ranks.c: answers the ranks. Dunlin needs only the commands that start with "dunlin_", and
 * abort; the rest of PMI serves programs that are built with other MPI libraries. */
#include "handlers/from_ranks.h"

#include "jobs/failure.h"
#include "jobs/gathering.h"
#include "jobs/key_values.h"
#include "jobs/net_addresses.h"
#include "jobs/teardown.h"
#include "options/options.h"
#include "options/spec_text.h"
#include "ranks/start.h"
#include "ranks/survey.h"
#include "ranks/verdict.h"
#include "support/lineage.h"
#include "support/state.h"
#include "tunnels/upstream.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static void serve_join(rank *self, const char *line)
{
    rank_join(self, dn_pmi_number(line, "pid"));
}

static void serve_state(rank *self, const char *line)
{
    self->active = dn_pmi_number(line, "active");
}

static void serve_standstill(rank *self, const char *line)
{
    (void)self, (void)line;
    jobs_stand_still();
}

static void serve_disconnection(rank *self, const char *line)
{
    (void)line;
    self->job->disconnected = self->job->spawned;
}

/* Deadlocked ranks will never save their state, so the time that they were given for that is cut short. */
static void serve_deadlock(rank *self, const char *line)
{
    (void)line;
    if (self->job->saving)
        job_abandon_after(self->job, TIME_TO_CLEAN_UP);
}

static void serve_abort(rank *self, const char *line)
{
    rank_abort(self, dn_pmi_number(line, "exitcode") & 0xff);
}

static void serve_init(rank *self, const char *line)
{
    bool known = dn_pmi_number(line, "pmi_version") == 1;
    if (known && !self->active)
        rank_join(self, 0);
    rank_tell(self, "cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=%d", known ? 0 : -1);
}

static void serve_finalize(rank *self, const char *line)
{
    (void)line;
    self->active = false;
    rank_tell(self, "cmd=finalize_ack");
}

static void serve_publication(rank *self, const char *line)
{
    char *lines = format("%d %s\n", self->number, dn_pmi_find(line, "address"));

    serve_addresses((frame){FRAME_ADDRESSES, self->job->key, 1, self->worlds_joined - 1}, lines,
                    strlen(lines));
    free(lines);
}

void serve_addresses(frame head, const char *lines, size_t size)
{
    job *owner = job_with_key(head.job);

    if (owner)
        net_addresses_keep(owner, head.value, lines);
    gathering_add(head, lines, size);
}

static void serve_lookup(rank *self, const char *line)
{
    if (!net_addresses_look_up(self, dn_pmi_number(line, "rank")))
        gathering_hurry(self->job->key);
}

void open_barrier(job *owner)
{
    each_rank (each, owner)
        if (!rank_is_remote(each))
            rank_tell(each, "cmd=barrier_out");
}

void serve_barrier_entries(int key, int ranks)
{
    if (!gathering_enter_barrier(key, ranks))
        return;
    gathering_send_down((frame){FRAME_BARRIER, key}, NULL, 0);
    open_barrier(job_with_key(key));
}

static void serve_barrier(rank *self, const char *line)
{
    (void)line;
    serve_barrier_entries(self->job->key, 1);
}

static void serve_query(rank *self, const char *line)
{
    const job *owner = self->job;

    if (dn_pmi_has(line, "cmd", "get_maxes"))
        rank_tell(self, "cmd=maxes rc=0 kvsname_max=256 keylen_max=64 vallen_max=%d", DN_PMI_MAX_VALUE);
    else if (dn_pmi_has(line, "cmd", "get_appnum"))
        rank_tell(self, "cmd=appnum rc=0 appnum=%d", self->appnum);
    else if (dn_pmi_has(line, "cmd", "get_universe_size"))
        rank_tell(self, "cmd=universe_size rc=0 size=%d", options.universe_size ? options.universe_size : -1);
    else if (dn_pmi_has(line, "cmd", "get_my_kvsname") && !owner->adopted)
        rank_tell(self, "cmd=my_kvsname rc=0 kvsname=dunlin_%" PRIu64, owner->facts.job);
    else
        fail(STATUS_FAILED, "rank %d made a PMI request that is not served: %s", self->number, line);
}

void serve_pmi_line(rank *asker, const char *line)
{
    static const struct {
        const char *name;
        void (*serve)(rank *, const char *line);
    } commands[] = {
        {"dunlin_join", serve_join},
        {"dunlin_state", serve_state},
        {"dunlin_publish", serve_publication},
        {"dunlin_lookup", serve_lookup},
        {"dunlin_standstill", serve_standstill},
        {"dunlin_deadlock", serve_deadlock},
        {"dunlin_disconnected", serve_disconnection},
        {"dunlin_statement", survey_note_statement},
        {"dunlin_process", survey_note_process},
        {"abort", serve_abort},
        {"init", serve_init},
        {"finalize", serve_finalize},
        {"put", key_values_put},
        {"get", key_values_get},
        {"barrier_in", serve_barrier},
    };

    for (size_t i = 0; i < dn_length_of(commands); i++)
        if (dn_pmi_has(line, "cmd", commands[i].name)) {
            commands[i].serve(asker, line);
            return;
        }
    serve_query(asker, line);
}

void serve_spawn(rank *asker, const char *text, size_t size)
{
    job_spec children;
    start_failure failure;

    if (!spec_from_spawn(&children, text, size, &failure))
        report_start(asker, &failure);
    else if (launcher.is_ending || asker->job->abandoned)
        rank_tell(asker, "rc=1 msg=the job is ending");
    else
        start_job(&children, asker);
    spec_free(&children);
}

/* A child of the rank's program gets here if it was given a copy of the first environment. Running alone is
 * right for that, and for any program in a job of one rank. */
static void answer_latecomer(pmi_socket *self, pid_t caller, rank *held)
{
    if (held->job->size == 1 || descends_from(caller, held->holder)) {
        pmi_socket_answer(self, "held=1");
        return;
    }
    pmi_socket_answer(self, "rc=1 msg=another MPI program, process %d, is running as that rank",
                      held->holder);
    rank_report_rival(held);
}

static void serve_claim(pmi_socket *self, const char *line)
{
    job *owner = job_find(dn_pmi_number(line, "job"));
    rank *claimed = owner ? job_rank(owner, dn_pmi_number(line, "rank")) : NULL;

    if (!claimed || rank_is_remote(claimed)) {
        pmi_socket_answer(self, "rc=1 msg=the job has ended");
        return;
    }
    pmi_socket_drain(claimed->socket);
    pid_t caller = dn_socket_peer(self->watch.descriptor);
    if (caller != claimed->holder && is_our_descendant(claimed->holder)) {
        answer_latecomer(self, caller, claimed);
        return;
    }
    const job_world *world = job_world_at(owner, claimed->worlds_joined);
    if (!world) {
        pmi_socket_answer(self, "rc=1 msg=cannot make shared memory: %s", strerror(errno));
        return;
    }
    dn_pmi_send(self->watch.descriptor, &(dn_parcel){3, {world->memory, world->node_map, owner->lifeline[0]}},
                "held=0");
    pmi_socket_close(claimed->socket);
    claimed->socket = self;
    self->rank = claimed;
    rank_join(claimed, caller);
}

static void receive_spawn(pmi_socket *self)
{
    dn_parcel *parcel = &self->line.parcel;
    off_t size = parcel->count == 1 ? lseek(parcel->descriptors[0], 0, SEEK_END) : 0;
    char *text = size > 0 ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, parcel->descriptors[0], 0) : MAP_FAILED;

    dn_parcel_close(parcel);
    if (text == MAP_FAILED) {
        pmi_socket_answer(self, "rc=1 msg=the launcher could not read what to spawn");
        return;
    }
    if (is_agent())
        gathering_send_up((frame){FRAME_SPAWN, self->rank->job->key, self->rank->number, 0}, text, size);
    else
        serve_spawn(self->rank, text, size);
    munmap(text, size);
}

/* An agent serves claims and joins, which need the descriptors that it holds, and what is gathered. */
static bool is_for_mpiexec(const char *line)
{
    const char *command = dn_pmi_find(line, "cmd");
    return !is_among(command, strcspn(command, " "), "dunlin_join dunlin_publish dunlin_lookup barrier_in");
}

void serve_socket_line(pmi_socket *self, const char *line)
{
    rank *asker = self->rank;

    if (asker && dn_pmi_has(line, "cmd", "abort"))
        rank_drain_output(asker);
    if (!asker)
        serve_claim(self, line);
    else if (dn_pmi_has(line, "cmd", "dunlin_spawn"))
        receive_spawn(self);
    else if (is_agent() && is_for_mpiexec(line))
        gathering_send_up((frame){FRAME_LINE, asker->job->key, asker->number}, line, strlen(line));
    else
        serve_pmi_line(asker, line);
}

void serve_socket_end(rank *owner)
{
    if (owner->job->adopted)
        rank_ended(owner, 0);
}

void serve_socket_failure(int reason)
{
    fail(STATUS_FAILED, "cannot accept a rank's connection: %s", strerror(reason));
}
