/* tools/deadlock/deaths.h: saying that a process of a connected job has died. */
#pragma once

/* For any thread that has found nothing to do, and holds no lock. It looks only now and then. */
void dn_deaths_announce(void);
