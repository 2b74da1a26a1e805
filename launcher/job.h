/* job.h: the jobs that this launcher runs: the one from its command line, and those that ranks spawn.
 *
 * A job's processes form one process group. A rank is a process that the launcher started; the MPI program is
 * that process or a descendant of it. A rank that is a script may run several MPI programs in turn: the n-th
 * of each rank form a round, which has its own id and memory. */
#pragma once

#include "output.h"
#include "plan.h"

#include <sys/types.h>

typedef struct job job;
typedef struct connection connection;

/* A time in which a rank waited and nothing came; see dn_boot_report_quiet. */
typedef struct {
    int64_t from, to; /* as now() gives them */
    bool helpless;
} quiet_spell;

typedef struct {
    job *job;
    int number, appnum;
    pid_t pid;    /* 0 once it has ended */
    pid_t holder; /* the MPI program that joined last */
    int rounds;   /* how many it has joined */
    bool active;  /* it has joined, and not finalized */
    quiet_spell quiet;
    connection *connection;
    stream streams[2];
} rank;

typedef struct {
    uint64_t id;
    int memory; /* closed once all ranks have it */
    int members;
} job_round;

struct job {
    job *next;
    rank *ranks;
    int size, running, open_streams;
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

job *job_create(int size);
void job_adopt(int connection);
void job_abandon(job *self);
job *job_find(uint64_t id);
bool jobs_remain(void);

/* The round that has `index` earlier ones, made if need be. NULL, with errno, if it cannot be made. */
job_round *job_round_at(job *self, int index);

/* What happens to ranks. Those that end a rank or a stream may free its job. */
void rank_join(rank *self, pid_t holder);
void rank_was_quiet(rank *self, quiet_spell spell);
void rank_abort(rank *self, int status);
void rank_ended(rank *self, int how);
void jobs_child_ended(pid_t child, int how);
void job_stream_ended(void *subject);

void jobs_signal(int signal);
