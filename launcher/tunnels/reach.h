/* tunnels/reach.h: how mpiexec gets an agent onto each host.
 *
 * A host gets its agent when it is first needed, and keeps it until mpiexec ends or the host is lost. The
 * first way that is tried puts it into a tree, and in an allocation is the scheduler's own. If that fails,
 * mpiexec logs in to the host itself. */
#pragma once

#include "hosts/hosts.h"
#include "tunnels/tunnel.h"

/* The first word on an agent's command line. All but the first are followed by a tag; see call.h. */
#define AGENT_OPTION "--serve-host" /* its tunnel is its standard input and output */
#define AWAIT_OPTION "--await-call" /* it waits for its parent's call */
#define STEP_OPTION "--serve-step"  /* a Slurm step's first task has srun's input; the others wait */
#define CALL_OPTION "--call-host"   /* not an agent, but the caller; the host's name follows the tag */

typedef struct {
    void (*received)(frame head, const char *payload, size_t size);
    void (*reached)(host *target);
    void (*lost)(host *target, const char *reason); /* or cannot be reached */
    void (*warn)(const char *message);
} reach_listener;

/* Says who hears from the agents. Call it before any host is wanted. */
void reach_prepare(reach_listener chosen);

/* Before the first job starts, with the hosts of its ranks: decides whether this node gets an agent too. */
void reach_plan(const int host_numbers[], int count);

/* Hosts that are wanted before the next event are reached together. Does nothing for one that is on its way.
 */
void reach_host(host *target);

/* Gives up the hosts that have not answered yet. */
void reach_stop(void);
