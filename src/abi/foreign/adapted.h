/* The functions that need more than the conversion of each argument by its kind.
 *
 * An entry point calls these in place of dn_standard_name, with the same arguments. So handles and single
 * integers have the standard ABI's values; arrays of integers, and what a `pointer` points to, have the other
 * ABI's. */
#pragma once

#include <mpi.h>

#pragma GCC visibility push(hidden)

__typeof__(MPI_Abi_get_version) adapted_Abi_get_version, adapted_Get_version;
__typeof__(MPI_Comm_get_attr) adapted_Attr_get, adapted_Comm_get_attr;
__typeof__(MPI_Comm_spawn) adapted_Comm_spawn;
__typeof__(MPI_Comm_spawn_multiple) adapted_Comm_spawn_multiple;
__typeof__(MPI_Comm_split_type) adapted_Comm_split_type;
__typeof__(MPI_Dist_graph_create) adapted_Dist_graph_create;
__typeof__(MPI_Dist_graph_create_adjacent) adapted_Dist_graph_create_adjacent;
__typeof__(MPI_Dist_graph_neighbors) adapted_Dist_graph_neighbors;
__typeof__(MPI_File_set_view) adapted_File_set_view;
__typeof__(MPI_Group_translate_ranks) adapted_Group_translate_ranks;
__typeof__(MPI_Status_set_tag) adapted_Status_set_tag;
__typeof__(MPI_Type_create_darray) adapted_Type_create_darray;
__typeof__(MPI_Type_create_darray_c) adapted_Type_create_darray_c;
__typeof__(MPI_Type_get_contents) adapted_Type_get_contents;
__typeof__(MPI_Type_get_contents_c) adapted_Type_get_contents_c;
__typeof__(MPI_Type_get_value_index) adapted_Type_get_value_index;
__typeof__(MPI_Win_get_attr) adapted_Win_get_attr;

/* Of MPI-1. */
int adapted_Type_extent(MPI_Datatype datatype, MPI_Aint *extent);
int adapted_Type_lb(MPI_Datatype datatype, MPI_Aint *displacement);
int adapted_Type_ub(MPI_Datatype datatype, MPI_Aint *displacement);

#pragma GCC visibility pop
