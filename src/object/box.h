/* Boxes: memory that lives for as long as attributes and keys point at it.
 *
 * An attribute is a pointer in C and an integer in Fortran. Fortran therefore stores the address of a box
 * that holds its integer, which is what the standard wants C to see. Any thread may call these, and may
 * pass any pointer: one that is not a box is left alone. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A copy of the content, which nothing holds yet. */
void *dn_box_new(const void *content, size_t size);

bool dn_is_box(const void *pointer);

void dn_box_retain(const void *pointer);

/* Frees the box when its last holder lets go, or if it never had one. */
void dn_box_release(const void *pointer);
