#include "memory/numa.h"

#include <limits.h>
#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

void dn_numa_prefer_here(void *start, size_t bytes)
{
    enum { MOST_DOMAINS = 1024, WORD_BITS = sizeof(long) * CHAR_BIT };
    int policy;
    unsigned domain;
    if (syscall(SYS_get_mempolicy, &policy, NULL, 0UL, NULL, 0UL) != 0 || policy != MPOL_DEFAULT ||
        syscall(SYS_getcpu, NULL, &domain, NULL) != 0 || domain >= MOST_DOMAINS)
        return;
    unsigned long domains[MOST_DOMAINS / WORD_BITS] = {0};
    domains[domain / WORD_BITS] = 1UL << domain % WORD_BITS;
    /* The kernel reads one bit fewer than it is told. */
    syscall(SYS_mbind, start, bytes, (long)MPOL_PREFERRED, domains, MOST_DOMAINS + 1UL, 0UL);
}
