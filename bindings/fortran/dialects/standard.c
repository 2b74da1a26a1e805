/* Dunlin's own common blocks, which modules/sentinels.inc and modules/older.inc declare. */

#include <mpi.h>

#include "calls/dialect.h"

typedef struct {
    MPI_Fint bottom, in_place, buffer_automatic, errcodes_ignore, unweighted, weights_empty;
    char argv_null[4], argvs_null[4];
} sentinel_block;

typedef struct {
    MPI_Status one, many;
} status_block;

FORTRAN_COMMON sentinel_block dunlin_sentinels_, dunlin_sentinels, dunlin_sentinels__;
FORTRAN_COMMON status_block dunlin_statuses_, dunlin_statuses, dunlin_statuses__;

#define SPELLING(sentinels, statuses)                                                                       \
    {                                                                                                       \
        [FORTRAN_BOTTOM] = &sentinels.bottom, [FORTRAN_IN_PLACE] = &sentinels.in_place,                     \
        [FORTRAN_BUFFER_AUTOMATIC] = &sentinels.buffer_automatic, [FORTRAN_STATUS_IGNORE] = &statuses.one,  \
        [FORTRAN_STATUSES_IGNORE] = &statuses.many, [FORTRAN_ERRCODES_IGNORE] = &sentinels.errcodes_ignore, \
        [FORTRAN_UNWEIGHTED] = &sentinels.unweighted, [FORTRAN_WEIGHTS_EMPTY] = &sentinels.weights_empty,   \
        [FORTRAN_ARGV_NULL] = sentinels.argv_null, [FORTRAN_ARGVS_NULL] = sentinels.argvs_null,             \
    }

const fortran_dialect fortran_this_dialect = {
    .sentinels = {SPELLING(dunlin_sentinels_, dunlin_statuses_), SPELLING(dunlin_sentinels, dunlin_statuses),
                  SPELLING(dunlin_sentinels__, dunlin_statuses__)},
};
