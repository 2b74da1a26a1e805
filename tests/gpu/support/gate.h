/* Holds up a stream of the current context until the host lets it go on. */
#pragma once

#include "gpu.h"

#include <signal.h>
#include <stdatomic.h>

enum { GATE_PATIENCE = 60 }; /* seconds */

static atomic_uint *gate_openings; /* pinned */

static inline void gate_give_up(int signal_number)
{
    static const char text[] = "a call waited for a stream that was held up, expected it to return first\n";
    (void)signal_number;
    _exit(write(STDERR_FILENO, text, sizeof text - 1) < 0 ? 2 : 1);
}

static inline void gate_close(CUstream stream)
{
    if (!gate_openings) {
        gate_openings = gpu_allocate(PINNED_MEMORY, sizeof *gate_openings);
        atomic_store(gate_openings, 0);
    }
    signal(SIGALRM, gate_give_up);
    alarm(GATE_PATIENCE);
    CUDA(cuStreamWaitValue32_v2(stream, (uintptr_t)gate_openings, *gate_openings + 1,
                                CU_STREAM_WAIT_VALUE_EQ));
}

/* Any thread may call it. */
static inline void gate_open(void)
{
    atomic_fetch_add(gate_openings, 1);
    alarm(0);
}
