/* jobs/job.h: the jobs that this launcher runs: the one from its command line, and those that ranks spawn.
 *
 * A job's processes on a host form one process group. A rank is a process that the launcher started; the MPI
 * program is that process or a descendant of it. A rank that is a script may run several MPI programs in
 * turn: the n-th programs of all ranks share an MPI_COMM_WORLD. Each such world has its own id and memory. */
#pragma once

#include "output/output.h"
#include "placement/job_spec.h"
#include "support/bytes.h"

typedef struct job job;
typedef struct pmi_socket pmi_socket;

enum { REMOTE_PID = -1 };

typedef struct {
    job *job;
    int number, appnum;
    host *host;
    pid_t pid;    /* REMOTE_PID on another host; 0 once it has ended */
    pid_t holder; /* the MPI program that joined last */
    int worlds_joined;
    bool active; /* it has joined, and not finalized */
    struct {
        char process; /* the letter for its state in /proc */
        bool has_answered;
    } survey;
    pmi_socket *socket; /* or NULL */
    rank_output outputs[2];
} rank;

typedef struct {
    uint64_t id;
    int memory, node_map; /* open until all of this host's ranks have them */
    int members;          /* on this host */
    struct net_address *net_addresses;
} job_world;

struct job {
    dn_list_link link;
    job *parent; /* the one that spawned it, or the nearest ancestor that is not over; or NULL */
    int key;     /* names it between mpiexec and agents */
    rank *ranks; /* in order: all of them, or in an agent those of its host */
    int size, count, local_size;
    int *host_numbers; /* as in the spec */
    dn_job_facts facts;
    dn_locality *localities; /* of its ranks on this host; NULL if there is only one */
    int running, open_outputs;
    int subjobs;        /* that are not over */
    int hosts_awaited;  /* that are still being reached */
    byte_queue spec;    /* as text, until all have been */
    int hosts_starting; /* yet to say that their ranks have started, this one included */
    struct {
        int job, rank;
    } spawner; /* who waits to hear that it has started */
    job_world *worlds;
    int world_count;
    pid_t group;
    int lifeline[2];
    bool spawned;
    bool adopted;        /* its one rank was started by somebody else, and uses this launcher to spawn */
    bool disconnected;   /* from its parents, which its failure therefore does not end */
    bool failed;         /* a rank has, if only after finalizing */
    bool abandoned;      /* it is being ended while other jobs go on, so its ranks' ends are no failures */
    bool saving;         /* it has been passed a signal, and every process of it gets time to act on that */
    bool killed;         /* its processes on this host have been sent SIGKILL */
    bool reported_over;  /* by this agent, which keeps it until mpiexec decides on its leftovers */
    const rank *dropout; /* of the ranks that have ended, the one that joined the fewest worlds */
    timer escalation;
    dn_map key_values;
};

/* All jobs, the newest first. */
extern dn_list jobs;

static inline job *job_at(dn_list_link *link)
{
    return link ? dn_container_of(link, job, link) : NULL;
}

/* Its body may free no job. */
#define each_job(name) for (job *name = job_at(jobs.first); name; name = job_at((name)->link.next))

#define each_rank(name, owner) \
    for (rank *name = (owner)->ranks; name < (owner)->ranks + (owner)->count; name++)

/* An agent gives the job's key and one of its own ranks. mpiexec gives 0 for both. */
job *job_create(const job_spec *spec, int key, int rank_here);

/* Each gives NULL if there is none. */
job *job_find(uint64_t id);
job *job_with_key(int key);
rank *job_rank(const job *self, long long number);

/* The world that has `index` earlier ones, made if need be. NULL, with errno, if it cannot be made. */
job_world *job_world_at(job *self, int index);
void job_world_close(const job_world *world);

static inline bool rank_is_remote(const rank *self)
{
    return self->host->has_agent;
}

/* These keep the counts of running ranks, of the job and of the host. */
void rank_mark_started(rank *self, pid_t pid);
void rank_mark_ended(rank *self);

/* Passes on what the rank has written so far, so that it comes before the launcher's message on it. */
void rank_drain_output(rank *self);
