/* What the files behind tools/mpi_t.h share. */
#pragma once

#include <pthread.h>

#include "base/list.h"
#include "tools/mpi_t.h"

/* Guards sessions, handles and registrations. It is never held while a tool's callback runs. */
extern pthread_mutex_t dn_tools_lock;

/* Stores a result, if the caller asked for it. */
#define dn_answer(pointer, value) ((pointer) ? (void)(*(pointer) = (value)) : (void)0)

/* A handle is the address of its record, which starts with a link. Gives NULL unless that is in `list`. */
static inline void *dn_list_member(const dn_list *list, const void *handle)
{
    dn_list_each (link, list)
        if (link == handle)
            return link;
    return NULL;
}

void dn_text_answer(dn_text into, const char *text);

/* Fails if `listing` has no such member. */
int dn_listing_describe(dn_listing listing, int index, const dn_description *into);

/* Also serves as the enumeration that names the event's elements, with the values 0, 1 and so on. */
typedef struct {
    const char *name, *description;
    int count;
    const char *items[3];
} dn_event_facts;

extern const dn_event_facts dn_event_table[];

/* What the last MPI_T_finalize does, with the lock held. */
void dn_pvar_sessions_close_all(void);
void dn_registrations_close_all(void);
