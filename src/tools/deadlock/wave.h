/* tools/deadlock/wave.h: asking every process that could end a wait whether it is stuck too.
 *
 * A wave is an echo: each process passes the first probe that it gets on to its contacts, and answers it with
 * the sum of their answers and its own. Further probes of the same wave get an empty answer. Waves of
 * different jobs run side by side. watch.c holds its mutex round every call here. */
#pragma once

#include "tools/deadlock/statement.h"

#define DN_NO_TURN UINT64_MAX

/* What some processes say. Tallies add up. They travel, so their flags are bytes, of which any value is
 * valid. */
typedef struct {
    uint64_t signature; /* the same in two waves only if the processes and their waits are the same */
    uint64_t balance;   /* of packets sent and received on the network; 0 for all if none is on its way */
    uint64_t reporter;  /* the lowest dn_reporter_key of those that start waves */
    uint64_t
        turn; /* the lowest of the waits that would rather fail than be part of a deadlock, or DN_NO_TURN */
    uint8_t is_doubtful; /* something other than a message might end a wait */
    uint8_t is_spoiled;  /* a contact has gone without answering */

} dn_wave_tally;

/* What a wave asks of each process. The last needs no answer. */
typedef enum { DN_ASKED_NOTHING, DN_ASKED_TALLY, DN_ASKED_STATEMENTS, DN_ASKED_TO_GIVE_UP } dn_question;

/* Starts this process's next wave. Its end is reported to dn_verdict_consider. `turn` says who is asked to
 * give up. */
void dn_wave_start(dn_question question, uint64_t turn);

/* Takes in probes and answers. */
void dn_waves_listen(void);

/* Goes up with each wave that reaches this process. An answer must rest on a look that began after that. */
extern uint32_t dn_waves_seen;
/* Of the latest wave that asked to give up: the value that it gave dn_waves_seen, and whom it asked. */
extern uint32_t dn_wave_to_give_up;
extern uint64_t dn_turn_to_give_up;

/* What the waves that still lack this process's own answer ask of it. */
dn_question dn_waves_question(void);
void dn_waves_answer(dn_wave_tally own, const dn_statements *statements);

/* Ends the waves that have all their answers, and sends what it can. */
void dn_waves_advance(void);

/* ---- contacts.c ---- */

typedef struct {
    size_t count;
    dn_name *names;
} dn_contacts;

/* Whether this is the first rank of its job that lives. */
bool dn_is_leader(void);

/* Those to whom this process passes a wave on. If `ended` is not NULL, it gets a statement for each process
 * that was passed over. The caller frees the names. */
dn_contacts dn_contacts_find(bool came_from_other_job, dn_statements *ended);

/* False once it has ended, or shares no communicator with this process any more. */
bool dn_contact_may_answer(dn_name name);

/* ---- verdict.c ---- */

/* Of the leaders of connected jobs, the one with the lowest key reports. */
uint64_t dn_reporter_key(void);

/* Starts a wave if one is due here. Gives the nanoseconds until it should be called again. */
int64_t dn_verdict_seek(void);

/* `statements` is NULL if the wave did not ask for them. May end the job. */
void dn_verdict_consider(dn_wave_tally all, const dn_statements *statements);
