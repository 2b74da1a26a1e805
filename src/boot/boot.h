/* boot/boot.h: which job this process belongs to, and its tie to the launcher.
 *
 * A process is started alone, by our mpiexec, or by another launcher that offers PMI, PMI-2 or PMIx. Under
 * any other launcher, starting fails and says why. Ranks are on one node when their launcher says so.
 *
 * Start-up need not be a barrier: when dn_boot_start returns, other ranks may not exist yet, or may be far
 * ahead. A program that a rank runs does not inherit the rank; it starts alone. */
#pragma once

#include "topology/parts.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { DN_JOB_BITS = 40, DN_NET_ADDRESS_SIZE = 504 };

typedef struct {
    uint64_t job;       /* random, DN_JOB_BITS wide, not 0 */
    uint64_t secret[2]; /* random, and known only to the job's ranks and their launcher */
    int rank, size;
    int nodes, node; /* how many run the job, numbered in the order of their first ranks; and this one */
    int local_rank, local_size; /* among the job's ranks on this node, in rank order */
    int appnum;                 /* which of the programs joined by ':' this rank runs */
    int universe_size;          /* how many processes are worth running, spawned ones included */
    int cores;  /* usable on this node: the processors of all its ranks, and the cgroup quota */
    int memory; /* a memfd of this node's ranks, close-on-exec, empty until the transport sizes it */
    bool is_oversubscribed; /* this node has more ranks than `cores`, or than a pretended topology has */
    bool has_other_hosts;   /* its launcher may place spawned processes on other nodes */
    const char *parent;     /* in a spawned job, the port at which its parents wait; otherwise NULL */
} dn_boot_job;

/* Constant once dn_boot_start has succeeded. Before that, size is 0. */
extern dn_boot_job dn_boot;

/* Joins the job and counts this rank as active. After one success, further calls do nothing.
 * Not for several threads at once. */
int dn_boot_start(void);

/* Where ranks run. Each answer takes constant time, and neither a message nor a wait. A local rank counts the
 * lower ranks on this node, and is -1 for a rank on another. */
int dn_boot_node_of(int rank);
int dn_boot_local_rank(int rank);

/* The socket, NUMA domain and L3 cache to which a rank of this node was bound at its start. Each is -1 if the
 * rank may run in several, or is the node's only rank. Parts are numbered with gaps, so only compare them.
 * All ranks of the node get the same answers. */
dn_locality dn_boot_locality(int local_rank);

/* A network address is up to DN_NET_ADDRESS_SIZE bytes that tell others how to reach a rank. Either every
 * rank publishes one, once, or none does. Publishing may wait for the other ranks to publish. */
int dn_boot_publish(const void *net_address, size_t size);

/* Fetches a rank's network address, padded with zeroes to DN_NET_ADDRESS_SIZE. It does not wait for the rank
 * to publish, nor for our mpiexec to answer: call again until it is `found`. Any thread may call it, from its
 * own publishing until the process exits, even for a rank that has exited. */
int dn_boot_lookup(int rank, void *net_address, bool *found);

/* A barrier through the launcher, which a job can use once. Only our mpiexec has one that lets a rank do
 * other work while it waits. Awaiting gives false if it has not opened within that time. */
bool dn_boot_has_barrier(void);
int dn_boot_enter_barrier(void);
bool dn_boot_await_barrier(int milliseconds);

/* Say false when the world model and every session have been finalized, and true when one starts again.
 * If a rank exits while active, the launcher ends the job and names it. */
void dn_boot_set_active(bool active);

/* Says that all ranks are waiting, though no deadlock is proved. Our mpiexec then ends the job if one of its
 * ranks has already failed. */
void dn_boot_report_standstill(void);

/* Says that this spawned job no longer has a communicator with its parents, so its failure need not end them.
 */
void dn_boot_report_disconnection(void);

/* Whether our mpiexec has asked, since the last call, what this rank is doing; and one thread's answer.
 * Neither waits. */
bool dn_boot_is_asked(void);
void dn_boot_answer(const void *statement, size_t size);

/* Flushes standard output and ends the whole job with `code` as its exit status. It may be called at any
 * time, from any thread. */
_Noreturn void dn_boot_abort(int code);

/* The same, for a deadlock: a rank of our mpiexec stays until that ends it with the others, so none sees it
 * go first. */
_Noreturn void dn_boot_abort_together(int code);
