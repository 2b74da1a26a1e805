/* job.h: the jobs that this launcher runs: the one from its command line, and those that ranks spawn.
 *
 * A job's processes on a host form one process group. A rank is a process that the launcher started; the MPI
 * program is that process or a descendant of it. A rank that is a script may run several MPI programs in
 * turn: the n-th of each rank form a round, which has its own id and memory. */
#pragma once

#include "output.h"
#include "plan.h"

#include <sys/types.h>

typedef struct job job;
typedef struct connection connection;

enum { REMOTE_PID = -1 };

typedef struct {
    job *job;
    int number, appnum;
    host *host;
    pid_t pid;    /* REMOTE_PID on another host; 0 once it has ended */
    pid_t holder; /* the MPI program that joined last */
    int rounds;   /* how many it has joined */
    bool active;  /* it has joined, and not finalized */
    struct {
        char process; /* the letter for its state in /proc */
        bool has_answered;
    } survey;
    connection *connection;
    stream streams[2];
} rank;

typedef struct {
    uint64_t id;
    int memory, roster; /* open until all of this host's ranks have them */
    int members;        /* on this host */
    struct card *cards;
} job_round;

struct job {
    job *next;
    int key;     /* names it between mpiexec and agents */
    rank *ranks; /* in order: all of them, or in an agent those of its host */
    int size, count, local_size;
    int *places; /* as in the plan */
    dn_job_facts facts;
    int running, open_streams;
    int parts,
        parts_starting; /* other hosts that have some of it, and those yet to say that it has started */
    struct {
        int job, rank;
    } spawner; /* who waits to hear that it has started */
    job_round *rounds;
    int round_count;
    pid_t group;
    int lifeline[2];
    bool spawned;
    bool adopted;        /* its one rank was started by somebody else, and uses this launcher to spawn */
    bool abandoned;      /* it could not be started whole, so its ranks' ends mean nothing */
    const rank *dropout; /* of the ranks that have ended, the one that joined the fewest rounds */
    timer lingering;
    void *store; /* PMI's keys and values */
    int in_barrier;
};

/* An agent gives the job's key and one of its own ranks. mpiexec gives 0 for both. */
job *job_create(const plan *plan, int key, int rank_here);
void job_adopt(int connection);
void job_abandon(job *self);

/* Each gives NULL if there is none. */
job *jobs_newest(void);
job *job_find(uint64_t id);
job *job_with_key(int key);
rank *job_rank(const job *self, long long number);

/* A host has started its ranks; or, with a failure, has not. A failure may free the job. */
void job_part_started(job *self, const start_failure *failure);

/* Nothing of the job is left on another host. It may free the job. */
void job_part_ended(job *self, const host *place);

static inline bool rank_is_remote(const rank *self)
{
    return self->host->number != 0;
}

/* The round that has `index` earlier ones, made if need be. NULL, with errno, if it cannot be made. */
job_round *job_round_at(job *self, int index);
void job_round_close(const job_round *round);

/* What happens to ranks. Those that end a rank or a stream may free its job. */
void rank_started(rank *self, pid_t pid);
void rank_ended(rank *self, int how);
void jobs_child_ended(pid_t child, int how);
void job_stream_ended(void *subject);

void jobs_signal(int signal);

/* ---- verdict.c: each of these but the last may end every job ---- */

void rank_join(rank *self, pid_t holder);
void rank_abort(rank *self, int status);
void rank_judge(rank *self, int how); /* that has ended with this wait status */

/* All ranks wait. Another thread might yet serve them, so they are given up only if a rank has failed. */
void jobs_stand_still(void);

/* A rank's last words come before the launcher's verdict on it. */
void rank_hear_out(rank *self);
