/* boot/places.c: where the job's ranks run, and their cards. */
#include "base/error.h"
#include "boot/launchers.h"
#include "boot/pmi.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BLANK, BEING_WRITTEN, WRITTEN };

static dn_roster *roster;

int dn_boot_read_roster(int descriptor, dn_boot_job *job)
{
    roster = dn_roster_map(descriptor);
    close(descriptor);
    if (!roster)
        return dn_error(MPI_ERR_OTHER, "cannot map the job's roster: %s", strerror(errno));
    job->job = roster->facts.job;
    memcpy(job->secret, roster->facts.secret, sizeof job->secret);
    job->size = roster->facts.size;
    job->cores = roster->facts.cores;
    job->machines = roster->machines;
    job->machine = roster->machine;
    job->local_size = roster->local_size;
    job->local_rank = dn_boot_local_rank(job->rank);
    return MPI_SUCCESS;
}

int dn_boot_machine_of(int rank)
{
    return roster->places[rank].machine;
}

int dn_boot_local_rank(int rank)
{
    return roster->machines == 1 ? rank : roster->places[rank].local_rank;
}

void dn_boot_keep_card(int rank, const char *text)
{
    dn_roster_card *kept = &dn_roster_cards(roster)[rank];

    if (!atomic_compare_exchange_strong(&kept->state, &(int){BLANK}, BEING_WRITTEN))
        return;
    dn_pmi_decode(text, kept->bytes, DN_CARD_SIZE);
    atomic_store(&kept->state, WRITTEN);
}

int dn_boot_publish(const void *card, size_t size)
{
    dn_boot_text text;

    if (size > DN_CARD_SIZE)
        return dn_error(MPI_ERR_INTERN, "a card of %zu bytes is longer than %d", size, DN_CARD_SIZE);
    dn_pmi_encode(card, size, text);
    dn_boot_keep_card(dn_boot.rank, text);
    if (dn_boot.size == 1)
        return MPI_SUCCESS;
    return dn_foreign_is_joined() ? dn_foreign_publish(text) : dn_mpiexec_publish(text);
}

static int seek_card(int rank)
{
    dn_boot_text text;

    if (!dn_foreign_is_joined())
        return dn_mpiexec_seek_card(rank);
    dn_try(dn_foreign_lookup(rank, text)); /* publishing was a fence, so it is there */
    dn_boot_keep_card(rank, text);
    return MPI_SUCCESS;
}

int dn_boot_lookup(int rank, void *card, bool *found)
{
    dn_roster_card *kept = &dn_roster_cards(roster)[rank];

    if (atomic_load(&kept->state) == BLANK)
        dn_try(seek_card(rank));
    *found = atomic_load(&kept->state) == WRITTEN;
    if (*found)
        memcpy(card, kept->bytes, DN_CARD_SIZE);
    return MPI_SUCCESS;
}
