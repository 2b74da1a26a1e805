/* comm/agree.h: bringing the ranks of a collective call to one outcome. Each of these is also a barrier. */
#pragma once

#include "object/comm.h"

/* If any rank passes an error, all get one: their own, or else that of the lowest rank that failed. */
int dn_agree(dn_comm *comm, int code);

/* The same; and without an error, MPI_ERR_NOT_SAME unless all ranks pass one value. `what` names it. */
int dn_agree_on(dn_comm *comm, int code, dn_count value, const char *what);
