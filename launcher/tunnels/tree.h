/* tunnels/tree.h: the tree of agents, at whose root is mpiexec.
 *
 * A launcher divides the hosts that it is to reach among a few branches. It logs in to the first host of
 * each, and hands the agent there the rest, in FRAME_REACH. That agent does the same, and answers with one
 * FRAME_REACHED, which lists the hosts that were missed. Hosts that go later are listed in FRAME_LOST. Only
 * mpiexec adds branches after that, so below it a host's route never changes.
 *
 * Hosts go by the numbers that mpiexec has given them. */
#pragma once

#include "support/text.h"
#include "tunnels/tunnel.h"

typedef struct {
    int number;
    const char *name;
} tree_host;

/* The command that reaches a host: these words, the host's name, and `last_word` unless that is empty. */
typedef struct {
    strings words;
    const char *last_word;
    const char *secret; /* for a call; empty for a remote shell */
} login;

/* An agent needs only the first: it reports the rest to its parent. `is_child` says that this launcher's own
 * tunnel to that host has failed. */
typedef struct {
    void (*received)(frame head, const char *payload, size_t size);
    void (*reached)(int host);
    void (*lost)(int host, const char *reason, bool is_child);
} tree_listener;

void tree_prepare(tree_listener chosen);

/* Reaches the hosts through a few branches. */
void tree_extend(const login *how, const tree_host hosts[], int count);

/* Makes them one branch, whose first host `command` reaches. Takes over the command. */
void tree_add_branch(strings command, const login *how, const tree_host hosts[], int count);

/* In an agent: carries out its FRAME_REACH. */
void tree_serve_reach(frame head, const char *payload, size_t size);

/* The first host of the branch that leads to this one; -1 if none does. */
int tree_branch_of(int host);

/* Gives up that branch. Not from within a listener. */
void tree_cut(int host, const char *reason);

/* Down the branch that leads to `host`, if there is one; down that of the frame's host; and down all. */
void tree_send_towards(int host, frame head, const void *payload, size_t size);
void tree_send(frame head, const void *payload, size_t size);
void tree_broadcast(frame head);
