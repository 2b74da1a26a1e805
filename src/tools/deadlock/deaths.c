/* tools/deadlock/deaths.c: one warning for each connected job in which a local process has died.
 *
 * No launcher and no link ends this job then. While one of its threads computes or polls there is no proof of
 * a deadlock either, and a server may well mean to go on. */
#include "tools/deadlock/deaths.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/settings.h"
#include "object/comm.h"
#include "transport/liveness.h"

/* Only visits of the groups touch these, and no two of them run at once. */
static uint64_t *mourned_jobs;
static size_t mourned_count;

static bool is_mourned(uint64_t job)
{
    for (size_t i = 0; i < mourned_count; i++)
        if (mourned_jobs[i] == job)
            return true;
    return false;
}

static void look_at(const dn_group *group, void *unused)
{
    (void)unused;
    for (int rank = 0; rank < group->size; rank++) {
        dn_name name = dn_group_name(group, rank);
        uint64_t job = dn_name_job(name);
        if (dn_name_is_in_this_job(name) || is_mourned(job) ||
            dn_peer_fate(dn_group_peer(group, rank)) != DN_DIED)
            continue;
        mourned_jobs = dn_reallocate(mourned_jobs, (mourned_count + 1) * sizeof *mourned_jobs);
        mourned_jobs[mourned_count++] = job;
        dn_warn("rank %d of a connected job has ended without finalizing, so a wait for it will never end",
                dn_name_rank(name));
    }
}

void dn_deaths_announce(void)
{
    static _Atomic int64_t last_look;
    int64_t now = dn_now(), period = dn_setting_value(DN_SETTING_SUSPECT_SECONDS) * DN_SECOND;
    if (!last_look)
        last_look = now;
    if (!period || now - last_look < period)
        return;
    last_look = now;
    dn_comms_visit_groups(look_at, NULL);
}
