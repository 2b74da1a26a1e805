/* boot/roster.h: what all of a job's ranks on one machine know of the job.
 *
 * A roster is a sparse memfd that the launcher makes, or else the machine's first rank. It holds the secret,
 * which so stays out of the environment, the place of every rank, and the cards that any rank here has
 * fetched. */
#pragma once

#include "boot/boot.h"

#include <stdatomic.h>

typedef struct {
    uint64_t job, secret[2];
    int size, cores;
} dn_job_facts;

typedef struct {
    int machine, local_rank;
} dn_place;

/* On one machine the places are left blank. The cards follow them. */
typedef struct {
    dn_job_facts facts;
    int machines, machine, local_size;
    dn_place places[];
} dn_roster;

typedef struct {
    atomic_int state;
    unsigned char bytes[DN_CARD_SIZE];
} dn_roster_card;

/* Facts with a new id and secret. */
dn_job_facts dn_job_facts_draw(int size);

/* Makes the roster of the machine that runs `rank`. Ranks share a machine if they have the same number in
 * `hosts`, or if that is NULL. Gives a close-on-exec descriptor, or -1 with errno. */
int dn_roster_make(const dn_job_facts *facts, const int hosts[], int rank);

/* NULL with errno on failure. */
dn_roster *dn_roster_map(int descriptor);

static inline dn_roster_card *dn_roster_cards(dn_roster *roster)
{
    return (dn_roster_card *)(roster->places + roster->facts.size);
}

/* PMI describes `hosts` as "(vector,(FIRST HOST,HOSTS,RANKS ON EACH),...)", repeated until the ranks run out.
 * Hydra also writes "HOST" for one rank, and "[LIST]xTIMES".
 * The caller frees a description; NULL means no memory. */
bool dn_mapping_read(const char *mapping, int size, int hosts[]);
char *dn_mapping_describe(int size, const int hosts[]);
