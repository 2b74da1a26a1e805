/* call/fellows.h: what the servers do among themselves, beside passing on calls and answers.
 *
 * A server whose method has failed may be all that the others are waiting for, in a collective that nothing
 * can end. So from its failure to the end of the call it waits for them only as long as its patience lasts.
 * Then it sends every client an alarm, and waits on as MPI does, where a deadlock report can see it. */
#pragma once

#include "link.h"
#include "pause.h"

typedef struct {
    dn_link *link;
    MPI_Comm comm;  /* of the servers; MPI_COMM_NULL if there is one */
    uint64_t call;  /* the present one, which the server counts here */
    dn_bytes alarm; /* empty unless one may become due */
    dn_pause pause;
    double patience;
    uint64_t alarms; /* that have been sent */
    char *unseen; /* for deadlock reports: the text of the first failure that the clients may not have seen */
} dn_fellows;

/* Collective over the servers, as are the three that move data. */
void dn_fellows_open(dn_fellows *fellows, dn_link *link);
void dn_fellows_close(dn_fellows *fellows);

/* Has deadlock reports show the failure, and starts this server's patience unless it is alone. `longest_run`
 * is that of the method here, in seconds. */
void dn_fellows_note_failure(dn_fellows *fellows, int64_t longest_run, dunlin_failure *failure);

/* For when the clients have seen all failures so far. */
void dn_fellows_forget_failure(dn_fellows *fellows);

/* For when the others are known not to wait for this server. */
DN_INLINE void dn_fellows_call_off_alarm(dn_fellows *fellows)
{
    fellows->alarm.size = 0;
}

/* Returns once that message is there, or no alarm can become due. */
void dn_fellows_await(dn_fellows *fellows, int rank, int tag);

/* The union of all servers' flags. */
unsigned dn_fellows_unite(dn_fellows *fellows, unsigned flags);

/* What each server has sent this one, side by side in rank order. */
typedef struct {
    dn_bytes bytes;
    dn_cursor *from;
} dn_gathered;

dn_gathered dn_fellows_share(const dn_fellows *fellows, const dn_bytes *for_all);
dn_gathered dn_fellows_exchange(const dn_fellows *fellows, const dn_bytes *for_each);
void dn_gathered_free(dn_gathered *gathered);
