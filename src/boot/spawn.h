/* boot/spawn.h: asking our mpiexec to start a further job.
 *
 * A process that mpiexec did not start gets one of its own at its first spawn, from the directory bin/
 * beside this library's. That launcher lives until this process and all that it spawned have ended. */
#pragma once

typedef struct {
    const char *command;
    char *const *arguments; /* ended by NULL, without the command; or NULL */
    int processes;
    char **info; /* each key and then its value, ended by NULL. The launcher knows their meanings */
} dn_boot_program;

/* Returns once the processes run, or with MPI_ERR_SPAWN and none of them left. They get this process's
 * environment, and find `port` in dn_boot.parent. Any thread may call it. */
int dn_boot_spawn(const dn_boot_program *programs, int count, const char *port);
