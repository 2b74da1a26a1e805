/* boot/launchers.h: the ways of joining a job, among which boot.c chooses. Private to boot/.
 *
 * A join fills in `job`. It leaves the size 0 if this process turns out to be no rank, and so runs alone. */
#pragma once

#include "boot/boot.h"

/* Our mpiexec. Reports and aborts go to it whether it started this process or only spawns for it. */
int dn_mpiexec_join(dn_boot_job *job);
void dn_mpiexec_report(bool active);
void dn_mpiexec_abort(int status);

/* Another launcher that serves PMI on the descriptor PMI_FD, such as Hydra. */
int dn_foreign_join(dn_boot_job *job);
void dn_foreign_finalize(void);
void dn_foreign_abort(int status);

/* Draws a new job's id and makes its memory. */
int dn_boot_found(dn_boot_job *job);

/* An environment variable as a number, or -1. */
int dn_boot_variable(const char *name);
