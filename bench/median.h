/* The median of a benchmark's trials. */
#pragma once

#include <stdlib.h>

static int compare_doubles(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

/* It sorts them. */
static double median(double *trials, int count)
{
    qsort(trials, (size_t)count, sizeof *trials, compare_doubles);
    return trials[count / 2];
}
