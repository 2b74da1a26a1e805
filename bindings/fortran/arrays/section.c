#include "arrays/section.h"

#include "base/error.h"

bool fortran_find_section(const fortran_array *array, fortran_section *section)
{
    /* Intel's descriptor has its flags where gfortran's has a version of 0 and a type. */
    if (dn_unlikely(array->version != 0 && array->type == 0))
        dn_fatal("this program's mpi_f08 was not compiled by gfortran, and Dunlin cannot read its array "
                 "descriptors; build it with Dunlin's mpifort, or with `use mpi`");

    /* The elements lie further apart than their size when they are components of a derived type. */
    dn_count span = dn_max(array->span, (dn_count)array->element_size);

    section->base = array->base;
    section->size = section->run_length = (dn_count)array->element_size;
    section->depth = 0;
    for (int i = 0; i < array->rank; i++) {
        dn_count count = array->dimensions[i].upper_bound - array->dimensions[i].lower_bound + 1;
        dn_count stride = array->dimensions[i].stride * span;

        if (count <= 0) /* empty, or of assumed size */
            return false;
        section->size *= count;
        if (section->depth == 0 && stride == section->run_length) {
            section->run_length *= count;
        } else if (count > 1) {
            section->loops[section->depth].count = count;
            section->loops[section->depth++].stride = stride;
        }
    }
    return section->depth > 0 && section->size > 0;
}

dn_count fortran_section_place(const fortran_section *section, dn_count offset)
{
    dn_count place = offset % section->run_length, index = offset / section->run_length;

    for (int i = 0; i < section->depth; i++) {
        place += index % section->loops[i].count * section->loops[i].stride;
        index /= section->loops[i].count;
    }
    return place;
}
