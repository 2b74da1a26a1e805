/* boot/ticket.h: what our mpiexec and the library agree on, beyond the PMI wire protocol.
 *
 * A rank inherits four descriptors: its PMI socket, and the job's memory, node map and lifeline. The lifeline
 * is a pipe whose other end only the launcher holds; when that end closes, the kernel kills the job's process
 * group. A ticket in the environment describes all this, so joining needs no answer.
 *
 * The first process to join clears DN_UNCLAIMED on the socket. Any other that holds the ticket, and one whose
 * wrapper closed the descriptors, calls at the launcher's address and claims the rank there.
 *
 *   A rank sends                          mpiexec answers
 *   cmd=dunlin_join pid=P
 *   cmd=dunlin_claim job=J rank=R pid=P   held=0 with the memory, the node map and the lifeline; held=1 to a
 *                                         child of the rank's program, which runs alone; or rc=1 msg=REASON
 *   cmd=dunlin_state active=0|1
 *   cmd=dunlin_standstill
 *   cmd=dunlin_deadlock                   (after an abort: no rank can go on)
 *   cmd=dunlin_disconnected               (from the parents)
 *   cmd=dunlin_statement bytes=HEX        (mpiexec asks for it, at any time, by an empty line)
 *   cmd=dunlin_publish address=HEX
 *   cmd=dunlin_lookup rank=R              rank=R address=HEX, once that rank has published it
 *   cmd=dunlin_spawn, with a spawn spec   rc=0 once the processes run, or rc=1 msg=REASON
 *
 * A spawn spec is a memfd of strings, each ended by a zero byte; a list is a count and that many strings. It
 * holds the parents' port, the working directory, the environment as a list, and the number of programs. Each
 * program has its number of processes, a list of the words of its command, and a list of its info keys, each
 * followed by its value. */
#pragma once

#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>

#define DN_TICKET_VARIABLE "DUNLIN_TICKET"
#define DN_PARENT_VARIABLE "DUNLIN_PARENT"
#define DN_ERRHANDLER_VARIABLE "DUNLIN_INITIAL_ERRHANDLER"
#define DN_MEMORY_KINDS_VARIABLE "DUNLIN_MEMORY_ALLOC_KINDS"

/* `mpiexec DN_SERVE_OPTION` spawns for the process at the other end of its standard input. */
#define DN_SERVE_OPTION "--serve-spawns"

/* A status flag is shared by all who inherit a descriptor, and this one means nothing to a socket. */
enum { DN_UNCLAIMED = O_APPEND };

/* Counts changes to all of this, and to the node map. */
enum { DN_PROTOCOL_VERSION = 3 };

/* A ticket is these numbers in decimal, each followed by a comma. Each descriptor is followed by its inode
 * number, which shows whether it is still what the launcher handed down. */
enum {
    DN_TICKET_ADDRESS,
    DN_TICKET_JOB,
    DN_TICKET_RANK,
    DN_TICKET_APPNUM,
    DN_TICKET_UNIVERSE,
    DN_TICKET_OTHER_HOSTS,
    DN_TICKET_SOCKET,
    DN_TICKET_MEMORY = DN_TICKET_SOCKET + 2,
    DN_TICKET_NODE_MAP = DN_TICKET_MEMORY + 2,
    DN_TICKET_LIFELINE = DN_TICKET_NODE_MAP + 2,
    DN_TICKET_VERSION = DN_TICKET_LIFELINE + 2,
    DN_TICKET_FIELDS
};

/* Has the kernel kill `owner` (a process, or minus a process group) when the lifeline's other end closes. */
static inline bool dn_lifeline_arm(int lifeline, pid_t owner)
{
    return fcntl(lifeline, F_SETOWN, owner) == 0 && fcntl(lifeline, F_SETSIG, SIGKILL) == 0 &&
           fcntl(lifeline, F_SETFL, O_ASYNC) == 0;
}

static inline void dn_lifeline_disarm(int lifeline)
{
    fcntl(lifeline, F_SETFL, 0);
}
