/* tools/deadlock/survey.c: telling mpiexec, when it asks, what each thread inside MPI is doing. */
#include "tools/deadlock/survey.h"

#include "boot/boot.h"

/* Looking for the question takes a system call. */
#define BETWEEN_LOOKS (100 * DN_MILLISECOND)

static _Atomic int64_t next_look;
static atomic_uint asked;
static _Thread_local unsigned answered;

void dn_survey_answer(dn_state state, const dn_wait_reason *reason)
{
    int64_t now = dn_now();
    if (now >= next_look) {
        next_look = now + BETWEEN_LOOKS;
        if (dn_boot_is_asked()) {
            asked++;
            dn_doorbell_ring(dn_this_doorbell);
        }
    }
    if (answered == asked)
        return;
    answered = asked;
    dn_statement statement = dn_statement_make(reason);
    statement.state = state;
    dn_boot_answer(&statement, sizeof statement);
}
