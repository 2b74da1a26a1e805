/* Where the elements of a Fortran array lie. Nothing in this folder depends on the ABI.
 *
 * The standard has MPI treat an array section as if its elements had been copied together. That imagined
 * copy is the section's packed form, and datatypes and displacements refer to it. */
#pragma once

#include "arrays/descriptor.h"
#include "datatype/buffer.h"

/* Runs of adjacent bytes, repeated in nested loops, the innermost first. */
typedef struct {
    char *base;
    dn_count size; /* of the packed form */
    dn_count run_length;
    int depth;
    struct {
        dn_count count, stride;
    } loops[FORTRAN_MAX_RANK];
} fortran_section;

/* Whether each element is seen at a glance to follow the last. If not, fortran_find_section decides. */
DN_INLINE bool fortran_is_contiguous(const fortran_array *array)
{
    if (array->version != 0 || (array->rank > 0 && array->span > (ptrdiff_t)array->element_size))
        return false;
    ptrdiff_t elements = 1;
    for (int i = 0; i < array->rank; i++) {
        if (array->dimensions[i].stride != elements)
            return false;
        elements *= array->dimensions[i].upper_bound - array->dimensions[i].lower_bound + 1;
    }
    return true;
}

/* False, with `section` undefined, if the array is contiguous. */
bool fortran_find_section(const fortran_array *array, fortran_section *section);

/* How far from the base the byte at `offset` of the packed form lies. */
dn_count fortran_section_place(const fortran_section *section, dn_count offset);

/* Gives a committed datatype that reaches, from the section's base, the bytes that `packed_type` reaches in
 * the packed form. That type comes from MPI_Type_contiguous: a handle made at run time is the same integer
 * in every ABI. False, with the error described, if the type reaches outside the section. */
bool fortran_section_type(const fortran_section *section, int packed_type, int *result);

/* The section's bytes as a buffer on its device, whose type the caller releases. For a section in the host's
 * memory it is all zeros. */
dn_buffer fortran_section_on_device(const fortran_section *section);
