/* transport/job.h: the jobs that this process knows. Private to transport/. */
#pragma once

#include "base/hash.h"
#include "transport/net_address.h"
#include "transport/shm/memory.h"

dn_job *dn_job_new(uint64_t id, int size);

/* For dn_name_place and dn_name_node. */
int dn_own_job_place(int rank);
uint64_t dn_own_job_node(int rank);

/* Wakes each local process, of any job, whose bit (place mod 64) is set. */
void dn_jobs_wake(uint64_t places);

/* For the process's mark. */
static inline uint64_t dn_proof_of(dn_name name)
{
    return dn_hash(name);
}
