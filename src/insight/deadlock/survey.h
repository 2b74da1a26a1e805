/* insight/deadlock/survey.h: the library's half of launcher/survey.h. */
#pragma once

#include "insight/deadlock/statement.h"

/* Any thread calls it now and then while it waits or polls. `need` may be NULL. */
void dn_survey_answer(dn_state state, const dn_need *need);
