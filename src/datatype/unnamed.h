/* datatype/unnamed.h: predefined types that are looked up by their properties.
 *
 * Equal arguments give the same type, which lasts as long as the process. */
#pragma once

#include "datatype/type.h"

/* `combiner` is one of the three MPI_COMBINER_F90_ constants. An integer's precision is MPI_UNDEFINED. */
int dn_type_f90(int combiner, int precision, int range, dn_type **type);

/* Sets *pair to NULL if MPI_MINLOC cannot work on such a pair. */
int dn_type_value_index(dn_type *value, dn_type *index, dn_type **pair);

int dn_type_match_size(int type_class, int size, dn_type **type);
