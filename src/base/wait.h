/* base/wait.h: the clock, and when to give the core away. Waiting for peers is in progress/progress.h. */
#pragma once

#include "base/doorbell.h"

#define DN_MILLISECOND INT64_C(1000000)
#define DN_SECOND (1000 * DN_MILLISECOND)

/* Whether the job has more ranks on this node than usable cores. The same on all of those ranks. */
extern bool dn_oversubscribed;

void dn_waiting_start(int ranks, int cores);

/* Offers the core to other threads. Beside one that never gives it back, such as a compiler, that costs a
 * whole time slice. So after such yields, ever more calls only give false. */
bool dn_yield(void);

/* For a wait that dn_yield has refused. Ranks that share their cores with other programs get on only while
 * they have them at the same time. One that sleeps on a peer that is about to answer hands over its core, and
 * may not get it back before the peer's slice is over. So it spins on, with dn_keep_core between its looks,
 * and sleeps only when either call gives false.
 *
 * The thread that is to answer may need this very core, though. So while such spins run out one after
 * another, ever more are refused at the start. */
bool dn_start_keeping_core(void);
bool dn_keep_core(void);

/* For waits that end in moments and that no doorbell announces, as for a lock. `tries` starts at 0. */
void dn_back_off(unsigned *tries);

/* Nanoseconds on the node's monotonic clock. */
int64_t dn_now(void);

DN_INLINE void dn_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

/* Between the looks of a spin that is too short for dn_relax. Without it an x86 core runs many looks ahead,
 * and has to undo them when the line changes, which adds a quarter to a small broadcast. */
DN_INLINE void dn_stop_speculating(void)
{
#if defined(__x86_64__)
    __builtin_ia32_lfence();
#endif
}
