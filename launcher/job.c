/* job.c: the life of jobs, and what it means when a rank ends. */
#include "job.h"

#include "base/compiler.h"
#include "boot/boot.h"
#include "boot/machine.h"
#include "boot/socket.h"
#include "ending.h"
#include "server.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Milliseconds for which processes that the ranks left behind, such as a filter, may go on writing. */
enum { LINGER = 2000 };

/* Milliseconds for which all ranks must have waited at once before they count as stranded. */
enum { STRANDED = 400 };

static job *jobs;

/* The rank that ended last. */
static struct {
    int64_t time;
    char name[64];
} last_end;

job *job_create(int size)
{
    job *self = allocate(1, sizeof *self);
    *self = (job){.next = jobs, .ranks = allocate(size, sizeof(rank)), .size = size, .lifeline = {-1, -1}};
    for (int i = 0; i < size; i++)
        self->ranks[i] = (rank){.job = self, .number = i};
    return jobs = self;
}

void job_adopt(int connection)
{
    job *self = job_create(1);
    self->adopted = true;
    self->running = 1;
    self->ranks[0].pid = dn_socket_peer(connection);
    self->ranks[0].active = true;
    connection_open(connection, &self->ranks[0]);
}

/* Closing the lifeline kills whatever is left of the process group. */
static void destroy(void *subject)
{
    job *self = subject, **place = &jobs;

    while (*place != self)
        place = &(*place)->next;
    *place = self->next;
    timer_stop(&self->lingering);
    for (rank *each = self->ranks; each < self->ranks + self->size; each++) {
        stream_close(&each->streams[0]);
        stream_close(&each->streams[1]);
        connection_close(each->connection);
    }
    for (int i = 0; i < self->round_count; i++)
        if (self->rounds[i].members < self->size)
            close(self->rounds[i].memory);
    if (self->lifeline[0] >= 0) {
        close(self->lifeline[1]);
        close(self->lifeline[0]);
    }
    tdestroy(self->store, free);
    free(self->rounds);
    free(self->ranks);
    free(self);
}

static void destroy_if_over(job *self)
{
    if (self->running > 0)
        return;
    if (self->open_streams == 0)
        destroy(self);
    else if (self->lingering.due == 0)
        timer_start(&self->lingering, LINGER, (callback){destroy, self});
}

void job_stream_ended(void *subject)
{
    job *self = subject;
    self->open_streams--;
    destroy_if_over(self);
}

void job_abandon(job *self)
{
    self->abandoned = true;
    if (self->group > 0)
        kill(-self->group, SIGKILL);
    destroy_if_over(self);
}

job *job_find(uint64_t id)
{
    job *each = jobs;
    while (each && (each->round_count == 0 || each->rounds[0].id != id))
        each = each->next;
    return each;
}

bool jobs_remain(void)
{
    return jobs != NULL;
}

job_round *job_round_at(job *self, int index)
{
    if (index == self->round_count) {
        int memory = memfd_create("dunlin", MFD_CLOEXEC);
        if (memory < 0)
            return NULL;
        self->rounds = resize(self->rounds, ++self->round_count, sizeof(job_round));
        self->rounds[index] = (job_round){.id = dn_machine_random(DN_JOB_BITS), .memory = memory};
    }
    return &self->rounds[index];
}

static const char *name_of(const rank *self)
{
    static char name[64];
    if (self->job->adopted)
        return "the process that spawned";
    snprintf(name, sizeof name, "rank %d%s", self->number, self->job->spawned ? " of a spawned job" : "");
    return name;
}

/* A rank's last words come before the launcher's verdict on it. */
static void hear_out(rank *self)
{
    stream_drain(&self->streams[0]);
    stream_drain(&self->streams[1]);
}

/* A rank that has ended will never join the round in which another is, nor meet the parents that wait. */
static void check_for_dropout(const job *self)
{
    const rank *dropout = self->dropout;
    if (!dropout || dropout->rounds >= self->round_count)
        return;
    bool awaited = self->spawned && dropout->rounds == 0;
    for (int i = 0; i < self->size; i++)
        awaited |= self->ranks[i].rounds > dropout->rounds;
    if (awaited)
        fail(STATUS_FAILED, "%s exited without calling MPI_Init, which other processes did call",
             name_of(dropout));
}

void rank_join(rank *self, pid_t holder)
{
    job_round *round = job_round_at(self->job, self->rounds);

    if (self->active || !round)
        fail(STATUS_FAILED, "a program of %s ended without calling MPI_Finalize", name_of(self));
    if (!round)
        return;
    self->rounds++;
    self->holder = holder;
    self->active = true;
    if (++round->members == self->job->size)
        close(round->memory);
    if (!self->job->abandoned)
        check_for_dropout(self->job);
}

/* While all wait, none can send. One that is not helpless might yet be served, so it is given up only if the
 * job has failed already. */
void rank_was_quiet(rank *self, quiet_spell spell)
{
    self->quiet = spell;
    if (last_end.time == 0)
        return;
    int64_t from = last_end.time, to = spell.to;
    for (const job *each = jobs; each; each = each->next)
        for (const rank *member = each->ranks; member < each->ranks + each->size; member++) {
            if (member->pid == 0)
                continue;
            from = dn_max(from, member->quiet.from);
            to = dn_min(to, member->quiet.to);
            if (to - from < STRANDED || (!member->quiet.helpless && exit_status() == 0))
                return;
        }
    fail(STATUS_FAILED, "%s has finalized and exited, and every rank that is left waits for another process",
         last_end.name);
}

void rank_abort(rank *self, int status)
{
    hear_out(self);
    fail(status, "%s aborted the job with status %d", name_of(self), status);
}

static void judge(rank *self, int how)
{
    int status = WIFSIGNALED(how) ? STATUS_SIGNAL + WTERMSIG(how) : WEXITSTATUS(how);

    if (status != 0 || self->active)
        hear_out(self);
    if (WIFSIGNALED(how) && WTERMSIG(how) == SIGPIPE && output_is_broken())
        fail(status, "%s", "");
    else if (WIFSIGNALED(how))
        fail(status, "%s was killed by signal %d (%s)", name_of(self), WTERMSIG(how),
             strsignal(WTERMSIG(how)));
    else if (status != 0 && self->rounds > 0 && !self->active)
        note_status(status); /* it has finalized, so the others may be able to finish */
    else if (status != 0)
        fail(status, "%s exited with status %d", name_of(self), status);
    else if (self->active)
        fail(STATUS_FAILED, "%s exited without calling MPI_Finalize", name_of(self));

    last_end.time = now();
    snprintf(last_end.name, sizeof last_end.name, "%s", name_of(self));
    job *owner = self->job;
    if (!owner->dropout || self->rounds < owner->dropout->rounds)
        owner->dropout = self;
    check_for_dropout(owner);
}

void rank_ended(rank *self, int how)
{
    self->pid = 0;
    self->job->running--;
    if (!self->job->abandoned)
        judge(self, how);
    destroy_if_over(self->job);
}

void jobs_child_ended(pid_t child, int how)
{
    for (job *each = jobs; each; each = each->next)
        for (rank *member = each->ranks; member < each->ranks + each->size; member++)
            if (member->pid == child) {
                connection_drain(member->connection);
                rank_ended(member, how);
                return;
            }
}

/* A rank may have left the process group. */
static void signal_stray(const job *self, pid_t process, int signal)
{
    if (process > 0 && getpgid(process) != self->group)
        kill(process, signal);
}

void jobs_signal(int signal)
{
    for (job *each = jobs; each; each = each->next) {
        if (each->group > 0)
            kill(-each->group, signal);
        for (const rank *member = each->ranks; member < each->ranks + each->size; member++)
            if (!each->adopted || member->active)
                signal_stray(each, member->pid, signal);
    }
}
