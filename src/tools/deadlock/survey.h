/* tools/deadlock/survey.h: the library's half of launcher/ranks/survey.h. */
#pragma once

#include "tools/deadlock/statement.h"

/* Any thread calls it now and then while it waits or polls. `reason` may be NULL. */
void dn_survey_answer(dn_state state, const dn_wait_reason *reason);
