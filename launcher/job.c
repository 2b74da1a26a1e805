/* job.c: the life of jobs, their rounds and their ranks. */
#include "job.h"

#include "agent.h"
#include "boot/socket.h"
#include "boot/ticket.h"
#include "ending.h"
#include "net_addresses.h"
#include "remote.h"
#include "server.h"
#include "shell.h"
#include "start.h"

#include <search.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* In milliseconds after the last rank's end. */
enum {
    LINGER = 2000,        /* what a failed job has left behind, such as a filter, may write for this long */
    PUZZLING_WAIT = 20000 /* from then on, waiting for that of a successful job looks like a hang */
};

static job *jobs;

/* Hydra's patterns: the rank, its host's name and number, and its job's number. */
static bool write_field(FILE *label, const rank *self, char field)
{
    if (field == 'r')
        fprintf(label, "%s%d", self->job->spawned ? "spawned " : "", self->number);
    else if (field == 'h')
        fputs(self->host->name, label);
    else if (field == 'p' || field == 'g')
        fprintf(label, "%d", field == 'p' ? self->host->number : self->job->key - 1);
    else if (field == '%')
        fputc('%', label);
    else
        return false;
    return true;
}

static char *label_of(const rank *self)
{
    char *text;
    size_t length;

    if (!options.label)
        return NULL;
    FILE *label = needed(open_memstream(&text, &length));
    for (const char *letter = options.label; *letter; letter++)
        if (*letter == '%' && write_field(label, self, letter[1]))
            letter++;
        else
            fputc(*letter, label);
    return needed(fclose(label) == 0 ? text : NULL);
}

static void add_rank(job *self, int number, int appnum, host *place)
{
    rank *added = &self->ranks[self->count++];

    *added = (rank){.job = self, .number = number, .appnum = appnum, .host = place};
    self->local_size += !rank_is_remote(added);
    for (int i = 0; i < 2; i++)
        added->streams[i] = (stream){.sink = i == 0 || options.merge_errors ? STDOUT_FILENO : STDERR_FILENO,
                                     .label = label_of(added),
                                     .job = self->key,
                                     .rank = number};
}

job *job_create(const plan *plan, int key, int rank_here)
{
    static int last_key;
    job *self = allocate(1, sizeof *self);
    int size = plan_size(plan), held = 0;

    for (int i = 0; i < size; i++)
        held += !is_agent() || plan->places[i] == plan->places[rank_here];
    *self = (job){.next = jobs,
                  .key = key ? key : ++last_key,
                  .ranks = allocate(held, sizeof(rank)),
                  .size = size,
                  .places = memcpy(allocate(size, sizeof(int)), plan->places, size * sizeof(int)),
                  .facts = plan->facts,
                  .parts_starting = 1,
                  .lifeline = {-1, -1},
                  .spawned = plan->parent != NULL};
    for (int appnum = 0, number = 0; appnum < plan->program_count; appnum++)
        for (int i = 0; i < plan->programs[appnum].processes; i++, number++)
            if (!is_agent())
                add_rank(self, number, appnum, host_numbered(plan->places[number]));
            else if (plan->places[number] == plan->places[rank_here])
                add_rank(self, number, appnum, this_host());
    return jobs = self;
}

void job_adopt(int connection)
{
    plan alone = {.programs = &(program){.processes = 1}, .program_count = 1, .places = &this_host()->number};
    job *self = job_create(&alone, 0, 0);

    self->adopted = true;
    rank_started(&self->ranks[0], dn_socket_peer(connection));
    self->ranks[0].active = true;
    connection_open(connection, &self->ranks[0]);
}

void job_round_close(const job_round *round)
{
    close(round->memory);
    close(round->node_map);
}

static void report_over(job *self, bool has_processes)
{
    if (!self->reported_over)
        agent_send((frame){.kind = FRAME_OVER, .job = self->key, .value = has_processes}, NULL, 0);
    self->reported_over = true;
}

/* Closing the lifeline kills whatever is left of the process group. */
static void destroy(job *self)
{
    job **place = &jobs;

    while (*place != self)
        place = &(*place)->next;
    *place = self->next;
    for (job *each = jobs; each; each = each->next)
        if (each->parent == self) {
            each->parent = self->parent;
            each->disconnected |= self->disconnected;
        }
    timer_stop(&self->escalation);
    for (rank *each = self->ranks; each < self->ranks + self->count; each++) {
        stream_close(&each->streams[0]);
        stream_close(&each->streams[1]);
        connection_close(each->connection);
    }
    for (int i = 0; i < self->round_count; i++) {
        job_round *round = &self->rounds[i];
        if (round->members < self->local_size)
            job_round_close(round);
        net_addresses_free(round, self->size);
    }
    if (is_agent())
        report_over(self, false);
    remote_forget(self);
    if (self->lifeline[0] >= 0) {
        close(self->lifeline[1]);
        close(self->lifeline[0]);
    }
    tdestroy(self->store, free);
    free(self->rounds);
    free(self->places);
    free(self->localities);
    free(self->ranks);
    free(self);
}

void job_release(job *self)
{
    if (self->lifeline[0] >= 0)
        dn_lifeline_disarm(self->lifeline[0]);
    remote_tell(self, FRAME_RELEASE);
    destroy(self);
}

static bool is_busy_here(const job *self)
{
    return !self->killed && (self->open_streams > 0 || (self->saving && job_has_processes(self)));
}

static void explain_wait(void *unused)
{
    static bool has_explained;

    (void)unused;
    if (!has_explained && !is_ending())
        say("the ranks have ended, but a process that they started still has their output open; waiting for "
            "it");
    has_explained = true;
}

/* While all jobs are being ended, the timing is that of ending.c. */
static void await_leftovers(job *self)
{
    if (is_agent() || is_ending() || self->killed || self->escalation.due != 0)
        return;
    if (self->failed)
        job_abandon_after(self, LINGER);
    else if (!self->spawned)
        timer_start(&self->escalation, PUZZLING_WAIT, (callback){explain_wait, NULL});
}

void job_destroy_if_over(job *self)
{
    if (self->running > 0)
        return;
    if (self->parts > 0 || is_busy_here(self)) {
        await_leftovers(self);
    } else if (is_agent() && !self->killed && job_has_processes(self)) {
        report_over(self, true);
    } else if (is_agent() || is_ending() || self->failed || self->abandoned) {
        remote_tell(self, FRAME_ABANDON);
        destroy(self);
    } else {
        job_release(self);
    }
}

void jobs_destroy_if_over(void)
{
    for (job *each = jobs, *next; each; each = next) {
        next = each->next;
        job_destroy_if_over(each);
    }
}

void job_stream_ended(void *subject)
{
    job *self = subject;
    self->open_streams--;
    job_destroy_if_over(self);
}

void job_part_started(job *self, const start_failure *failure)
{
    if (self->abandoned || (!failure && --self->parts_starting > 0))
        return;
    const job *parents = job_with_key(self->spawner.job);
    rank *spawner = parents ? job_rank(parents, self->spawner.rank) : NULL;

    if (is_agent())
        agent_send_text((frame){FRAME_STARTED, self->key, 0, failure ? failure->status : 0},
                        failure ? failure->reason : "");
    else
        report_start(spawner, failure);
    if (failure)
        job_abandon(self);
}

void rank_started(rank *self, pid_t pid)
{
    self->pid = pid;
    self->job->running++;
    self->host->busy++;
}

static void strike_off(rank *self)
{
    self->pid = 0;
    self->job->running--;
    self->host->busy--;
}

void job_part_ended(job *self, const host *place)
{
    for (rank *each = self->ranks; each < self->ranks + self->count; each++)
        if (each->host == place && each->pid != 0)
            strike_off(each);
    self->parts--;
    job_destroy_if_over(self);
}

job *job_with_key(int key)
{
    job *each = jobs;
    while (each && each->key != key)
        each = each->next;
    return each;
}

static int compare_numbers(const void *number, const void *member)
{
    return *(const int *)number - ((const rank *)member)->number;
}

rank *job_rank(const job *self, long long number)
{
    if (number < 0 || number >= self->size)
        return NULL;
    return bsearch(&(int){number}, self->ranks, self->count, sizeof(rank), compare_numbers);
}

job *job_find(uint64_t id)
{
    job *each = jobs;
    while (each && each->facts.job != id)
        each = each->next;
    return each;
}

job *jobs_newest(void)
{
    return jobs;
}

static bool open_round(const job *self, job_round *round)
{
    dn_job_facts facts = self->facts;
    const rank *local = self->ranks;

    while (rank_is_remote(local))
        local++;
    facts.job = round->id;
    round->memory = memfd_create("dunlin", MFD_CLOEXEC);
    if (round->memory < 0)
        return false;
    round->node_map = dn_node_map_make(&facts, self->local_size < self->size ? self->places : NULL,
                                       local->number, self->localities);
    if (round->node_map < 0)
        close(round->memory);
    return round->node_map >= 0;
}

/* Every host derives the same id for a round. */
job_round *job_round_at(job *self, int index)
{
    if (index == self->round_count) {
        job_round round = {.id = (self->facts.job - 1 + index) % ((1ULL << DN_JOB_BITS) - 1) + 1};
        if (self->local_size > 0 && !open_round(self, &round))
            return NULL;
        self->rounds = resize(self->rounds, ++self->round_count, sizeof(job_round));
        self->rounds[index] = round;
    }
    return &self->rounds[index];
}

void rank_ended(rank *self, int how)
{
    strike_off(self);
    if (is_agent()) {
        rank_hear_out(self);
        agent_send((frame){FRAME_ENDED, self->job->key, self->number, how}, NULL, 0);
    } else if (!self->job->abandoned) {
        rank_judge(self, how);
    }
    job_destroy_if_over(self->job);
}

void jobs_child_ended(pid_t child, int how)
{
    if (shells_child_ended(child))
        return;
    for (job *each = jobs; each; each = each->next)
        for (rank *member = each->ranks; member < each->ranks + each->count; member++)
            if (member->pid == child) {
                connection_drain(member->connection);
                rank_ended(member, how);
                return;
            }
    jobs_destroy_if_over(); /* it was an orphan, perhaps the last process of its job */
}
