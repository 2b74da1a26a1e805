/* tools/deadlock/deadlock.h: ending a job in which no rank can go on, and saying why.
 *
 * All the work is done by waiting threads, in the moment before they sleep:
 *
 *     watch.c       follows this process's waits, and vouches that it is stuck
 *     wave.c        asks every process for that, and adds up the answers
 *     contacts.c    says to whom a process passes a wave on
 *     verdict.c     starts waves in the first rank that lives, and judges them
 *     statement.c   puts one wait into words
 *     report.c      groups the statements of all ranks
 *     survey.c      gives mpiexec a statement on request
 *     deaths.c      warns of a dead process of another job, which needs no proof
 *
 * The proof. A process answers a wave only after all its waits have looked once more, in vain. Suppose that
 * two waves in turn find every process in the same waits, and the network's counts balanced. Then, at the
 * moment between the two, nobody was running, no packet was on the network, and whatever lay in shared memory
 * was there for the second look to find. So nothing can happen again.
 *
 * A process that computes, polls, waits on a socket or is stopped does not answer, and the wave waits for it
 * at no cost to anyone. */
#pragma once

/* Call once, when the transport is up. */
void dn_deadlock_start(void);
