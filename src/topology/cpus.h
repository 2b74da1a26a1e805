/* topology/cpus.h: sets of processors, in the kernel's numbering. A zeroed set is empty. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

/* As wide as the widest kernel's affinity mask, and laid out like it. */
enum { DN_MAX_CPUS = 8192, DN_CPUS_PER_WORD = CHAR_BIT * sizeof(long) };
typedef struct {
    unsigned long words[DN_MAX_CPUS / DN_CPUS_PER_WORD];
} dn_cpus;

static inline bool dn_cpus_have(const dn_cpus *cpus, int cpu)
{
    return cpus->words[cpu / DN_CPUS_PER_WORD] >> cpu % DN_CPUS_PER_WORD & 1;
}

static inline void dn_cpus_add(dn_cpus *cpus, int cpu)
{
    cpus->words[cpu / DN_CPUS_PER_WORD] |= 1UL << cpu % DN_CPUS_PER_WORD;
}

/* The lowest member from `cpu` on, or -1. */
int dn_cpus_next(const dn_cpus *cpus, int cpu);

#define dn_cpus_each(cpu, cpus) \
    for (int cpu = dn_cpus_next(cpus, 0); (cpu) >= 0; (cpu) = dn_cpus_next(cpus, (cpu) + 1))

int dn_cpus_count(const dn_cpus *cpus);
bool dn_cpus_include(const dn_cpus *whole, const dn_cpus *subset);

/* Reads a list such as "0,2-5". False if it is none. */
bool dn_cpus_parse(const char *list, dn_cpus *cpus);

/* The processors on which `process` may run (0 is the calling thread); none if it cannot be asked. */
void dn_cpus_of_process(pid_t process, dn_cpus *cpus);

/* Keeps the calling thread to these processors. False if it may use none of them. */
bool dn_cpus_bind(const dn_cpus *cpus);
bool dn_cpus_bind_thread(pid_t thread, const dn_cpus *cpus);
