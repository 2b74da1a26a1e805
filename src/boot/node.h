/* boot/node.h: what the library and the launcher both ask of the kernel when a job starts. */
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* An affinity mask as wide as the widest kernel's. Use the CPU_*_S macros with sizeof(dn_cpus). */
enum { DN_MAX_CPUS = 8192 };
typedef struct {
    cpu_set_t set[DN_MAX_CPUS / CPU_SETSIZE];
} dn_cpus;

/* The processors on which `process` may run (0 is this one); none if it cannot be asked. */
void dn_node_cpus(pid_t process, dn_cpus *cpus);

/* How many of `cpus` this process's cgroup quota can keep busy. At least 1. */
int dn_node_cores(const dn_cpus *cpus);

/* How many threads this process has, or 0 if that cannot be told. */
int dn_node_threads(void);

/* Whether this process may open no more files. */
bool dn_node_lacks_descriptors(void);

/* Whether `host` names this node. No resolver is asked. */
bool dn_node_is_named(const char *host);

/* Equal for processes that can share memory: those of one user, kernel and network namespace. */
uint64_t dn_node_identity(void);

/* An unguessable number of 1 to 64 bits that is not 0. */
uint64_t dn_node_random(int bits);

/* Reads the start of a small file of /proc or /sys as a string. False if it cannot be read. */
bool dn_node_read(const char *path, char *text, size_t room);
