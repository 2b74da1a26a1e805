/* server.c: answers the ranks. Dunlin needs only the commands that start with "dunlin_", and abort; the rest
 * of PMI serves programs that are built with other MPI libraries. */
#include "server.h"

#include "base/compiler.h"
#include "boot/pmi.h"
#include "ending.h"
#include "net_addresses.h"
#include "start.h"
#include "survey.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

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

/* Ranks that all wait for ever have no use for the time to save their state. */
static void serve_deadlock(rank *self, const char *line)
{
    (void)line;
    if (self->job->saving)
        job_abandon_after(self->job, CLEANING_UP);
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

static void serve_barrier(rank *self, const char *line)
{
    job *owner = self->job;

    (void)line;
    if (++owner->in_barrier < owner->size)
        return;
    owner->in_barrier = 0;
    for (int i = 0; i < owner->size; i++)
        rank_tell(&owner->ranks[i], "cmd=barrier_out");
}

/* The store holds the lines that put its values. */
static int compare_keys(const void *one, const void *other)
{
    const char *first = dn_pmi_find(one, "key"), *second = dn_pmi_find(other, "key");
    size_t first_length = strcspn(first, " "), second_length = strcspn(second, " ");
    return first_length != second_length ? (int)(first_length - second_length)
                                         : strncmp(first, second, first_length);
}

static void serve_put(rank *self, const char *line)
{
    char *copy = format("%s", line);
    char **stored = tsearch(copy, &self->job->store, compare_keys);

    if (stored && *stored != copy) {
        free(*stored);
        *stored = copy;
    }
    rank_tell(self, "cmd=put_result rc=%d", stored ? 0 : -1);
}

/* Other MPI libraries expect the hosts to be numbered from 0, without gaps. */
static char *describe_places(const job *owner)
{
    int *ordinals = allocate(host_count(), sizeof(int)), *places = allocate(owner->size, sizeof(int));

    for (int i = 0, seen = 0; i < owner->size; i++) {
        int *ordinal = &ordinals[owner->places[i]];
        if (*ordinal == 0)
            *ordinal = ++seen;
        places[i] = *ordinal - 1;
    }
    char *mapping = needed(dn_mapping_describe(owner->size, places));
    free(ordinals);
    free(places);
    return mapping;
}

static void serve_get(rank *self, const char *line)
{
    job *owner = self->job;
    char **stored = tfind(line, &owner->store, compare_keys), *mapping = NULL;

    if (stored)
        rank_tell(self, "cmd=get_result rc=0 value=%s", dn_pmi_find(*stored, "value"));
    else if (dn_pmi_has(line, "key", "PMI_process_mapping") &&
             strlen(mapping = describe_places(owner)) <= DN_PMI_MAX_VALUE)
        rank_tell(self, "cmd=get_result rc=0 value=%s", mapping);
    else
        rank_tell(self, "cmd=get_result rc=-1 msg=key_not_found");
    free(mapping);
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

void server_serve(rank *asker, const char *line)
{
    static const struct {
        const char *name;
        void (*serve)(rank *, const char *line);
    } commands[] = {
        {"dunlin_join", serve_join},
        {"dunlin_state", serve_state},
        {"dunlin_publish", net_addresses_publish},
        {"dunlin_lookup", net_addresses_look_up},
        {"dunlin_standstill", serve_standstill},
        {"dunlin_deadlock", serve_deadlock},
        {"dunlin_disconnected", serve_disconnection},
        {"dunlin_statement", survey_note_statement},
        {"dunlin_process", survey_note_process},
        {"abort", serve_abort},
        {"init", serve_init},
        {"finalize", serve_finalize},
        {"put", serve_put},
        {"get", serve_get},
        {"barrier_in", serve_barrier},
    };

    for (size_t i = 0; i < dn_length_of(commands); i++)
        if (dn_pmi_has(line, "cmd", commands[i].name)) {
            commands[i].serve(asker, line);
            return;
        }
    serve_query(asker, line);
}

void server_spawn(rank *asker, const char *order, size_t size)
{
    plan children;
    start_failure failure;

    if (!plan_from_order(&children, order, size, &failure))
        report_start(asker, &failure);
    else if (is_ending() || asker->job->abandoned)
        rank_tell(asker, "rc=1 msg=the job is ending");
    else
        start_job(&children, asker);
    plan_free(&children);
}
