/* base/list.h: doubly linked lists whose links lie inside their members. A zeroed list is empty. */
#pragma once

#include "base/compiler.h"

typedef struct dn_list_link {
    struct dn_list_link *next, *previous;
} dn_list_link;

typedef struct {
    dn_list_link *first, *last;
} dn_list;

static inline bool dn_list_is_empty(const dn_list *list)
{
    return !list->first;
}

static inline void dn_list_append(dn_list *list, dn_list_link *link)
{
    *link = (dn_list_link){.previous = list->last};
    *(list->last ? &list->last->next : &list->first) = link;
    list->last = link;
}

static inline void dn_list_prepend(dn_list *list, dn_list_link *link)
{
    *link = (dn_list_link){.next = list->first};
    *(list->first ? &list->first->previous : &list->last) = link;
    list->first = link;
}

/* After NULL is at the front. */
static inline void dn_list_insert_after(dn_list *list, dn_list_link *earlier, dn_list_link *link)
{
    *link = (dn_list_link){.next = earlier ? earlier->next : list->first, .previous = earlier};
    *(earlier ? &earlier->next : &list->first) = link;
    *(link->next ? &link->next->previous : &list->last) = link;
}

static inline void dn_list_remove(dn_list *list, dn_list_link *link)
{
    *(link->previous ? &link->previous->next : &list->first) = link->next;
    *(link->next ? &link->next->previous : &list->last) = link->previous;
}

/* Visits each link in order. The body may remove the one that it is given. */
#define dn_list_each(link, list)                                                                     \
    for (dn_list_link *link = (list)->first, *link##_next; link && (link##_next = link->next, true); \
         link = link##_next)
