/* call/signature.h: a text for the sequence of basic types in a datatype, by which the two sides compare
 * their declarations. It ignores the layout and how the type was built, and names a basic type by its class
 * and width: three MPI_INT, a vector of three MPI_INT32_T and a Java int[3] are all "int32[3]". */
#pragma once

#include "bytes.h"

#include <mpi.h>

/* Adds the text for `count` elements of a type that is not empty. */
void dn_signature_print(dn_bytes *text, MPI_Datatype type, MPI_Count count);

bool dn_type_is_predefined(MPI_Datatype type);
