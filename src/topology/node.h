/* topology/node.h: what the engine and the launcher ask the kernel about this node and this process. */
#pragma once

#include "topology/cpus.h"

#include <stddef.h>
#include <stdint.h>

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
