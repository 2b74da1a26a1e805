/* transport/transport.h: processes, and where they are. The way to one is in transport/endpoint.h.
 *
 * A peer is local if it is reached through shared memory, and remote if through the network
 * (fabric/fabric.h).
 *
 * Every function here may be called from any thread. */
#pragma once

#include "base/list.h"
#include "base/wait.h"
#include "memory/publish.h"
#include "memory/single_copy.h"

/* Keeps the traffic of one communicator apart. The low bits choose one of its subcontexts, and the high bits
 * its VCI. */
typedef uint64_t dn_context;
enum {
    DN_SUBCONTEXT_USER,
    DN_SUBCONTEXT_COLLECTIVE,
    DN_SUBCONTEXT_PARTITIONED,
    DN_SUBCONTEXT_COUNT = 1 << 2
};

/* VCIs share no queue and no lock, so threads that use different ones do not meet. Only the main one
 * leads to remote peers and to other jobs. */
enum { DN_MAIN_VCI, DN_VCIS = 8, DN_VCI_SHIFT = 61 };

static inline unsigned dn_context_vci(dn_context context)
{
    return (unsigned)(context >> DN_VCI_SHIFT);
}

/* The number of the VCI wraps round. */
static inline dn_context dn_context_on_vci(dn_context context, uint64_t vci)
{
    return context % (UINT64_C(1) << DN_VCI_SHIFT) | vci << DN_VCI_SHIFT;
}

/* A bit for each VCI that a communicator of this process has ever had. The others are not polled. */
extern atomic_uint dn_open_vcis;

static inline void dn_vci_open(unsigned vci)
{
    if (!(dn_open_vcis & 1U << vci))
        dn_open_vcis |= 1U << vci;
}

typedef struct {
    dn_context context;
    int source, tag;
} dn_envelope;

/* Names a process everywhere: its job in the upper 40 bits, its rank in that job in the lower 24. */
typedef uint64_t dn_name;
enum { DN_RANK_BITS = 24 };

static inline dn_name dn_name_of(uint64_t job, int rank)
{
    return job << DN_RANK_BITS | (uint64_t)rank;
}

static inline uint64_t dn_name_job(dn_name name)
{
    return name >> DN_RANK_BITS;
}

static inline int dn_name_rank(dn_name name)
{
    return (int)(name & ((1U << DN_RANK_BITS) - 1));
}

typedef struct dn_job dn_job;

/* How far a process has come in closing its last session, or the world model. No doorbell announces a change.
 */
typedef enum { DN_OPEN, DN_CLOSING, DN_SENDS_NO_MORE, DN_RECEIVES_NO_MORE } dn_closing;

/* For comm/world_barrier.c: MPI_Init has one, and MPI_Finalize one or two. */
enum { DN_WORLD_BARRIERS = 3 };

/* How many communicators with the same rank 0 can meet at once, if their contexts hash apart. */
enum { DN_MEETINGS = 8 };

typedef enum { DN_NO_CALL, DN_CALL, DN_CALL_WITH_CORE } dn_call_kind;

/* What a process shares of its helper thread, with the local peers that call it (progress/absence.h). */
typedef struct {
    _Alignas(DN_APART) dn_doorbell doorbell;
    atomic_int thread;          /* its number, or 0 while there is none */
    atomic_int lent_core;       /* from 1: to which a peer has bound it; or 0 */
    _Atomic unsigned char call; /* a dn_call_kind, until it has been served */
    atomic_bool stands_in;
    /* 0 while the process has no progress hooks or is running them, and else a new number after each run. */
    _Atomic uint32_t idle_hooks;
} dn_helper_block;

/* What others read of a process at each send. It seldom changes. A local peer's lies in shared memory, and a
 * remote peer's is a copy that its packets keep up to date. */
typedef struct {
    _Alignas(DN_APART) dn_doorbell doorbell;
    atomic_bool congested; /* it has no room for more unexpected payload */
    atomic_bool has_exited;
    atomic_bool is_active;    /* it has not finalized */
    atomic_bool was_given_up; /* a remote one has fallen silent while nothing depended on it */
    dn_process_mark mark;
    _Atomic unsigned char layout;  /* in a job's first control block: which its shared memory has, from 1 */
    _Atomic uint64_t pid_space;    /* the namespace of its pid, or 0 if that is not known */
    _Atomic unsigned char closing; /* a dn_closing; a remote peer always seems open */
    _Atomic unsigned char barriers_entered;
    _Atomic uint32_t barriers[DN_WORLD_BARRIERS]; /* each a counter in the tree of local ranks */
    dn_helper_block helper;
    _Alignas(DN_APART) _Atomic uint64_t meetings[DN_MEETINGS]; /* see tools/pinning.c */
} dn_control_block;

/* A process that this one has had to do with. It is made at first use, and lasts as long as its job. Other
 * layers read `name` and `job`, and p2p/ owns `headless`. */
typedef struct dn_peer {
    struct dn_endpoint *endpoints[DN_VCIS]; /* each from its first use, and under its VCI's lock */
    /* A remote peer's is blank until it has a connection, and changes under the main VCI's lock. */
    dn_control_block *_Atomic control_block;
    bool is_local;
    _Atomic signed char allows_single_copy; /* 1, -1, or 0 before the first try */
    atomic_bool is_on_trial;     /* a remote peer at a port: nothing depends on it yet, so it may vanish */
    struct dn_request *headless; /* the receive that awaits a HEAD packet from it, or NULL */
    dn_name name;
    dn_job *job;
    void *_Atomic segment;              /* once it is mapped */
    struct dn_peer *older;              /* the peer of the same job that was made before it */
    struct dn_connection *connection;   /* to a remote peer, from its first use */
    struct dn_net_address *net_address; /* of a remote peer of another job */
} dn_peer;

/* This process's own job, or one that spawning or connecting has brought. Other layers may read all of it but
 * `references`, `link` and `layout`. */
struct dn_job {
    uint64_t id;
    int size;
    int places;     /* how many of its ranks are local; of another job, all or none */
    int references; /* of another job */
    int memory;     /* the descriptor of its shared memory */
    uint64_t inode; /* of the file behind that descriptor */
    dn_list_link link;
    dn_control_block *control_blocks;
    const struct dn_shm_layout *layout;
    dn_peer *_Atomic newest;  /* with `older`, a list of the peers that have been made */
    dn_peer *_Atomic peers[]; /* by rank; only the pages in use take room */
};

extern dn_job *dn_this_job;
extern dn_peer *dn_this_peer;
extern dn_doorbell *dn_this_doorbell;

/* Whether the ranks of this job talk through the network: they are on several nodes, or the user has
 * asked for it, and then each process counts as a node. The same on all ranks. */
extern bool dn_multi_node;

/* Maps the memory of the job that dn_boot describes. Only the first call does anything: the transport stays
 * up for the life of the process. The first rank of a node to get here decides whether its ranks use more
 * than the main VCI, which pays only if they have threads. */
int dn_transport_start(bool wants_vcis);

/* ---- Questions that make no peer. The process's job must be attached. ---- */

/* All processes agree on this, without a message. Those with equal values can share memory. */
uint64_t dn_name_node(dn_name name);

/* The local ranks of a job have places from 0, in rank order. A remote one has -1. */
int dn_name_place(dn_name name);

static inline bool dn_name_is_local(dn_name name)
{
    return dn_name_place(name) >= 0;
}

static inline bool dn_name_is_in_this_job(dn_name name)
{
    return dn_name_job(name) == dn_this_job->id;
}

/* Whether a VCI other than the main one may lead to the process. It says the same of this one. */
bool dn_name_has_vcis(dn_name name);

/* How many ranks of this job are local, this one included, and which of them has a place. */
extern int dn_local_count;
int dn_local_rank_at(int place);

/* Whether this is its job's only rank, and has no other job attached. */
bool dn_process_is_alone(void);

/* ---- Peers ---- */

dn_peer *dn_job_make_peer(dn_job *job, int rank);

/* Makes the peer if this is its first use. In a remote job, the rank must have been met (net_address.h). */
DN_INLINE dn_peer *dn_job_peer(dn_job *job, int rank)
{
    /* Acquire: another thread may have just made the peer. */
    dn_peer *peer = atomic_load_explicit(&job->peers[rank], memory_order_acquire);
    return dn_likely(peer) ? peer : dn_job_make_peer(job, rank);
}

static inline dn_peer *dn_world_peer(int rank)
{
    return dn_job_peer(dn_this_job, rank);
}

static inline dn_peer *dn_local_peer(int place)
{
    return dn_world_peer(dn_local_rank_at(place));
}

static inline bool dn_peer_is_local(const dn_peer *peer)
{
    return peer->is_local;
}

static inline int dn_peer_place(const dn_peer *local)
{
    return (int)(local->control_block - local->job->control_blocks);
}

/* NULL when the process's job is not attached. Gives no reference. */
dn_peer *dn_peer_find(dn_name name);
/* The same, with a reference. */
dn_peer *dn_peer_acquire(dn_name name);

/* A reference to a peer keeps its job attached. They do nothing for this process's own job. */
void dn_peer_retain(dn_peer *peer);
void dn_peer_release(dn_peer *peer);

/* Attaches another job of this node through a copy of its descriptor, or finds it attached. Gives one
 * of its peers, with a reference. Two processes must both have attached the other's job before either sends.
 */
int dn_job_attach(uint64_t id, int size, int memory, dn_peer **first);

/* Whether the local ranks of this job have segments. They all agree. Only a tight `ulimit -f` denies them. */
extern bool dn_has_segments;

/* A segment is a local process's shared memory for collectives. It is page-aligned, starts zeroed, and is
 * mapped at the first call. Each page that is touched takes room, and so do 4 KiB of page tables for each
 * 2 MiB in which this process touches any. */
#define DN_SEGMENT_SIZE (8 * DN_MiB)
void *dn_peer_map_segment(dn_peer *peer);

DN_INLINE void *dn_peer_segment(dn_peer *peer)
{
    /* Acquire: another thread may have just mapped it. */
    void *segment = atomic_load_explicit(&peer->segment, memory_order_acquire);
    return dn_likely(segment) ? segment : dn_peer_map_segment(peer);
}

/* Call after changing shared memory that the peer may be waiting on. One load when it is awake. */
static inline void dn_peer_wake(dn_peer *peer)
{
    /* Relaxed: a local peer's control block never changes. */
    dn_doorbell_ring(&atomic_load_explicit(&peer->control_block, memory_order_relaxed)->doorbell);
}

/* Once true, all that the peer ever sent is in this process's queues. No doorbell announces it. Of a remote
 * peer it is known only if the two have been in touch. */
static inline bool dn_peer_has_exited(const dn_peer *peer)
{
    return peer->control_block->has_exited;
}
