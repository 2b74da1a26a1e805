/* What the library tells about its binary interface, and what it is told about the Fortran compiler.
 * Any thread may call these, at any time. */
#pragma once

#include "object/info.h"

dn_info *dn_abi_info(void);

/* Each of the two can be set once. The sizes must be those that the Fortran datatypes have here. */
int dn_abi_set_fortran_info(const dn_info *info);
int dn_abi_set_fortran_booleans(int size, const void *true_value, const void *false_value);

/* NULL until it has been set. */
dn_info *dn_abi_fortran_info(void);
int dn_abi_fortran_booleans(int size, void *true_value, void *false_value, int *is_set);
