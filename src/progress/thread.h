/* progress/thread.h: making a thread that the program does not notice, and where and when it runs. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* The thread has a small stack, and takes no signal but those of its own faults. False if the system refuses.
 */
bool dn_thread_start(pthread_t *thread, void *(*run)(void *));

/* A prompt thread gets its core as soon as it wakes, though no larger a share of it. But it loses the core
 * again after 0.1 ms, and must yield a dozen times before another thread runs. */
void dn_thread_be_prompt(bool is_prompt);
