/* jobs/subjob.c: starts subjobs, and keeps them in a list for each host. */
#include "jobs/subjob.h"

#include "jobs/gathering.h"
#include "options/spec_text.h"
#include "support/allocate.h"
#include "tunnels/reach.h"
#include "tunnels/upstream.h"

#include <stdlib.h>

subjob *subjob_find(const host *place, int key)
{
    dn_list_each (link, &place->subjobs)
        if (dn_container_of(link, subjob, link)->job->key == key)
            return dn_container_of(link, subjob, link);
    return NULL;
}

static void send_spec(job *owner)
{
    gathering_start(owner->key, owner->host_numbers, owner->size, owner->spec.bytes, owner->spec.end);
    bytes_clear(&owner->spec);
}

void subjobs_start(job *owner, const job_spec *spec)
{
    each_rank (each, owner) {
        if (!rank_is_remote(each))
            continue;
        rank_mark_started(each, REMOTE_PID);
        if (subjob_find(each->host, owner->key))
            continue;
        subjob *added = allocate(1, sizeof *added);
        *added = (subjob){.job = owner, .host = each->host};
        dn_list_append(&each->host->subjobs, &added->link);
        owner->subjobs++;
        owner->hosts_starting++;
        owner->hosts_awaited += each->host->state != REACHED;
        reach_host(each->host);
    }
    if (owner->subjobs > 0)
        owner->spec.bytes = spec_to_text(spec, &owner->spec.end);
    gathering_create(owner->key);
    if (owner->hosts_awaited == 0)
        send_spec(owner);
}

void subjobs_note_reached(host *place)
{
    dn_list_each (link, &place->subjobs) {
        job *owner = dn_container_of(link, subjob, link)->job;
        if (--owner->hosts_awaited == 0)
            send_spec(owner);
    }
}

void subjobs_cancel(job *owner)
{
    if (owner->hosts_awaited == 0)
        return;
    each_rank (each, owner)
        if (rank_is_remote(each) && each->pid != 0)
            rank_mark_ended(each);
    subjobs_free(owner);
    owner->subjobs = 0;
}

void subjobs_tell(const job *owner, frame_kind kind)
{
    if (!is_agent())
        gathering_send_down((frame){.kind = kind, .job = owner->key}, NULL, 0);
}

void subjob_free(subjob *self)
{
    dn_list_remove(&self->host->subjobs, &self->link);
    free(self);
}

void subjobs_free(const job *owner)
{
    for (int number = 0; number < host_count(); number++) {
        subjob *found = subjob_find(host_numbered(number), owner->key);
        if (found)
            subjob_free(found);
    }
}
