/* base/events.c: who is told of each event. */
#include "base/events.h"

dn_event_listener *_Atomic dn_event_listeners[DN_EVENT_TYPES];
