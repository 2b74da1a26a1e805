/* op/kernels.h: the loops behind the predefined operations. Only op/ uses it. */
#pragma once

#include "op/op.h"

/* Operations up to the logical ones work on one number at a time. */
enum { DN_NUMBER_OPS = DN_OP_LXOR + 1 };

/* A null entry has no kernel. */
typedef dn_kernel *const dn_kernel_table[DN_FORMATS][DN_NUMBER_OPS];

/* For the formats that vector instructions handle: the best table that this processor can run. */
const dn_kernel_table *dn_vector_kernels(void);

/* For DN_HALF and DN_BFLOAT. All tables give the same bits. */
typedef struct {
    dn_kernel *half[DN_NUMBER_OPS], *bfloat[DN_NUMBER_OPS];
    dn_kernel *complex_half_product;
} dn_float16_table;

extern const dn_float16_table dn_float16_portable;
extern const dn_float16_table dn_float16_avx2, dn_float16_avx512; /* only on x86 */

/* The best of them that this processor can run. */
const dn_float16_table *dn_float16_kernels(void);

/* For the formats of 16 bytes. */
extern dn_kernel_table dn_wide_kernels;

extern dn_kernel *const dn_complex_products[DN_FORMATS];

/* MPI_MINLOC or MPI_MAXLOC. */
dn_kernel *dn_location_kernel(dn_op_code code, dn_format value, dn_format index);
