/* handlers/signals.h: what mpiexec does on a signal, at the time limit, and when a child ends. */
#pragma once

/* Takes over the signals and starts the time limit. Call it before any rank starts. */
void signals_prepare(void);
