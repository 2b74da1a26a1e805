/* jobs/subjob.c: starts subjobs, and keeps them in a list for each host. */
#include "jobs/subjob.h"

#include "options/spec_text.h"
#include "support/allocate.h"
#include "tunnels/shell.h"

#include <stdlib.h>

subjob *subjob_find(const host *place, int key)
{
    dn_list_each (link, &place->subjobs)
        if (dn_container_of(link, subjob, link)->job->key == key)
            return dn_container_of(link, subjob, link);
    return NULL;
}

void subjobs_start(job *owner, const job_spec *spec)
{
    char *text = NULL;
    size_t size = 0;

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
        if (!text)
            text = spec_to_text(spec, &size);
        shell_open(each->host);
        shell_send(each->host, (frame){FRAME_START, owner->key, each->number, 0}, text, size);
    }
    free(text);
}

void subjobs_tell(const job *owner, frame_kind kind)
{
    for (int number = 1; number < host_count(); number++)
        if (subjob_find(host_numbered(number), owner->key))
            shell_send(host_numbered(number), (frame){.kind = kind, .job = owner->key}, NULL, 0);
}

void subjob_free(subjob *self)
{
    dn_list_remove(&self->host->subjobs, &self->link);
    free(self);
}

void subjobs_free(const job *owner)
{
    for (int number = 1; number < host_count(); number++) {
        subjob *found = subjob_find(host_numbered(number), owner->key);
        if (found)
            subjob_free(found);
    }
}
