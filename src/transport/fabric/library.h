/* transport/fabric/library.h: loading libfabric, and keeping it from changing the process. Private to
 * fabric/. */
#pragma once

#include <rdma/fabric.h>
#include <stdbool.h>

/* The rest of libfabric is reached through the objects that these make. */
typedef struct {
    __typeof__(fi_getinfo) *getinfo;
    __typeof__(fi_dupinfo) *dupinfo;
    __typeof__(fi_freeinfo) *freeinfo;
    __typeof__(fi_fabric) *fabric;
    __typeof__(fi_strerror) *strerror;
    __typeof__(fi_version) *version;
} dn_libfabric_functions;

extern dn_libfabric_functions dn_libfabric;

/* Providers are to be opened between these two. Meanwhile the environment has the variables that libfabric
 * has no other way to be told. The second puts back those and the signal handlers, also after a failure. */
int dn_libfabric_begin_opening(void);
void dn_libfabric_end_opening(void);

/* How many peers the providers are told to expect. */
int dn_libfabric_expected_peers(void);

/* Whether the provider that is called "net" is to be taken for "tcp". */
extern bool dn_libfabric_has_newer_tcp;

/* As the user has set it, or "". */
const char *dn_libfabric_variable(const char *name);

/* The words for one of libfabric's error numbers, of either sign. */
const char *dn_libfabric_explain(long number);
