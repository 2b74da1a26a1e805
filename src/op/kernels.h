/* op/kernels.h: the loops behind the predefined operations. Only op/ uses it. */
#pragma once

#include "op/op.h"

/* Operations up to the logical ones work on one number at a time. */
enum { DN_NUMBER_OPS = DN_OP_LXOR + 1 };

/* A null entry has no kernel. */
typedef dn_kernel *const dn_kernel_table[DN_FORMATS][DN_NUMBER_OPS];

/* For the formats that vector instructions handle: the best table that this processor can run. */
const dn_kernel_table *dn_vector_kernels(void);

/* For the formats of 16 bytes. */
extern dn_kernel_table dn_wide_kernels;

extern dn_kernel *const dn_complex_products[DN_FORMATS];

/* MPI_MINLOC or MPI_MAXLOC. */
dn_kernel *dn_location_kernel(dn_op_code code, dn_format value, dn_format index);
