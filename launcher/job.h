/* job.h: the jobs that this launcher runs: the one from its command line, and those that ranks spawn.
 *
 * A job's processes on a host form one process group. A rank is a process that the launcher started; the MPI
 * program is that process or a descendant of it. A rank that is a script may run several MPI programs in
 * turn: the n-th of each rank form a round, which has its own id and memory.
 *
 * A job is over when its ranks have ended and all that they started has closed its output. Whatever still
 * runs then is killed, unless the job has succeeded. */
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
    int memory, node_map; /* open until all of this host's ranks have them */
    int members;          /* on this host */
    struct net_address *net_addresses;
} job_round;

struct job {
    job *next;
    job *parent; /* the one that spawned it, or the nearest ancestor that is not over; or NULL */
    int key;     /* names it between mpiexec and agents */
    rank *ranks; /* in order: all of them, or in an agent those of its host */
    int size, count, local_size;
    int *places; /* as in the plan */
    dn_job_facts facts;
    dn_locality *localities; /* of its ranks on this host; NULL if there is only one */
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
    bool disconnected;   /* from its parents, which its failure therefore does not end */
    bool failed;         /* a rank has, if only after finalizing */
    bool abandoned;      /* it is being ended by itself, so its ranks' ends mean nothing */
    bool saving;         /* it has been passed a signal, and every process of it gets time to act on that */
    bool killed;         /* its processes on this host have been sent SIGKILL */
    bool reported_over;  /* by an agent, which keeps it until told what to do with the processes left */
    const rank *dropout; /* of the ranks that have ended, the one that joined the fewest rounds */
    timer escalation;
    void *store; /* PMI's keys and values */
    int in_barrier;
};

/* An agent gives the job's key and one of its own ranks. mpiexec gives 0 for both. */
job *job_create(const plan *plan, int key, int rank_here);
void job_adopt(int connection);

/* Each may free jobs. */
void job_destroy_if_over(job *self);
void jobs_destroy_if_over(void);

/* Frees the job, and lets the processes that its ranks have left behind run on. */
void job_release(job *self);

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

/* ---- stopping.c ---- */

void job_signal_here(job *self, int signal);

/* On all hosts. SIGKILL may free jobs. */
void jobs_signal(int signal);

/* From now on a job is not over while it has processes: a script often dies of a signal at once, while the
 * program that it runs goes on to save its state. */
void jobs_let_save(void);
bool job_has_processes(const job *self);

/* Kills its processes on all hosts. That may free the job. */
void job_abandon(job *self);
void job_abandon_after(job *self, int milliseconds);

/* Ends it, and the jobs that stem from it, in the steps that follow a failure. */
void job_end_with_descendants(const job *self);

/* ---- verdict.c: each of these but the last may end every job ---- */

void rank_join(rank *self, pid_t holder);
void rank_abort(rank *self, int status);
void rank_report_rival(rank *self);   /* a second MPI program, beside the one that holds the rank */
void rank_judge(rank *self, int how); /* that has ended with this wait status */

/* All ranks wait. Another thread might yet serve them, so they are given up only if a rank has failed. */
void jobs_stand_still(void);

/* A rank's last words come before the launcher's verdict on it. */
void rank_hear_out(rank *self);
