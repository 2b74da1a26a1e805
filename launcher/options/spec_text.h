/* options/spec_text.h: specs as text: from a rank that spawns, and from mpiexec to its agents. */
#pragma once

#include "placement/job_spec.h"

/* Reads a spawn spec, as boot/ticket.h describes it. Free the spec in either case. */
bool spec_from_spawn(job_spec *self, const char *text, size_t size, start_failure *failure);

/* A placed spec as text for agents, which the caller frees. It carries what they need of mpiexec's options,
 * directory and umask, and reading it applies those. */
char *spec_to_text(const job_spec *self, size_t *size);
bool spec_from_text(job_spec *self, const char *text, size_t size);
