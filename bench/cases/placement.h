/* A virtual machine's host moves its cores between chiplets, and that moves most figures threefold. So each
 * batch is labelled with where the cores were, and only like is compared with like. */
#pragma once

/* "near" if a cache line now crosses quickly between the job's first two cores, "far" if slowly, and "any" if
 * the job is on one core. Collective, on one machine. Only rank 0 has the answer. */
const char *find_placement(void);
