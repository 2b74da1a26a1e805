/* The names and descriptions that a tool looks through, and the categories that hold them. */
#include "tools/catalog.h"

#include <string.h>

#include "base/counters.h"
#include "base/settings.h"
#include "progress/observer.h"

const dn_event_facts dn_event_table[DN_EVENT_TYPES] = {
    [DN_EVENT_UNEXPECTED_MESSAGE] = {"unexpected_message",
                                     "A message arrived before its receive",
                                     3,
                                     {"source", "tag", "bytes"}},
    [DN_EVENT_COMM_CREATED] = {"comm_created",
                               "A communicator was made, by the user or for the library",
                               2,
                               {"rank", "size"}},
    [DN_EVENT_ERROR_RAISED] = {"error_raised", "An error is about to reach its handler", 1, {"code"}},
};

/* Category n holds the items of list n, and the last category holds the other categories. */
static const struct {
    const char *name, *description;
    int count;
} categories[] = {
    [DN_CVARS] = {"settings", "What the environment variables of the same names decide", DN_SETTING_COUNT},
    [DN_PVARS] = {"counters", "What this process has counted", DN_COUNTER_COUNT},
    [DN_EVENTS] = {"events", "What a tool can be told of as it happens", DN_EVENT_TYPES},
    [DN_CATEGORIES] = {"dunlin", "Everything", DN_CATEGORIES + 1},
};

typedef struct {
    const char *name, *description;
    const dn_event_facts *enumeration;
} entry;

static entry entry_at(dn_listing listing, int index)
{
    if (listing == DN_CVARS)
        return (entry){dn_settings[index].name, dn_settings[index].description, NULL};
    if (listing == DN_PVARS)
        return (entry){dn_counter_table[index].name, dn_counter_table[index].description, NULL};
    if (listing == DN_EVENTS)
        return (entry){dn_event_table[index].name, dn_event_table[index].description, &dn_event_table[index]};
    return (entry){categories[index].name, categories[index].description, NULL};
}

void dn_text_answer(dn_text into, const char *text)
{
    if (!into.length)
        return;
    if (!into.buffer || *into.length < 0)
        *into.length = 0;
    dn_string_return(text, into.length, into.buffer);
}

int dn_listing_count(dn_listing listing)
{
    return categories[listing].count;
}

int dn_listing_find(dn_listing listing, const char *name, int *index)
{
    for (int i = 0; i < dn_listing_count(listing); i++) {
        if (strcmp(entry_at(listing, i).name, name) == 0) {
            *index = i;
            return MPI_SUCCESS;
        }
    }
    return MPI_T_ERR_INVALID_NAME;
}

int dn_listing_describe(dn_listing listing, int index, const dn_description *into)
{
    if (index < 0 || index >= dn_listing_count(listing))
        return MPI_T_ERR_INVALID_INDEX;

    entry found = entry_at(listing, index);
    dn_text_answer(into->name, found.name);
    dn_text_answer(into->description, found.description);
    dn_answer(into->verbosity, MPI_T_VERBOSITY_USER_BASIC);
    dn_answer(into->bind, MPI_T_BIND_NO_OBJECT);
    dn_answer(into->enumeration, (MPI_T_enum)found.enumeration);
    return MPI_SUCCESS;
}

static const dn_event_facts *enumeration_of(MPI_T_enum handle)
{
    for (int i = 0; i < DN_EVENT_TYPES; i++)
        if (handle == (MPI_T_enum)&dn_event_table[i])
            return &dn_event_table[i];
    return NULL;
}

int dn_enumeration_describe(MPI_T_enum enumeration, int *count, dn_text name)
{
    const dn_event_facts *found = enumeration_of(enumeration);

    if (!found)
        return MPI_T_ERR_INVALID_HANDLE;
    dn_answer(count, found->count);
    dn_text_answer(name, found->name);
    return MPI_SUCCESS;
}

int dn_enumeration_item(MPI_T_enum enumeration, int index, int *value, dn_text name)
{
    const dn_event_facts *found = enumeration_of(enumeration);

    if (!found)
        return MPI_T_ERR_INVALID_HANDLE;
    if (index < 0 || index >= found->count)
        return MPI_T_ERR_INVALID_INDEX;
    dn_answer(value, index);
    dn_text_answer(name, found->items[index]);
    return MPI_SUCCESS;
}

int dn_category_members(int index, dn_listing listing, int room, int *members, int *count)
{
    if (index < 0 || index > DN_CATEGORIES)
        return MPI_T_ERR_INVALID_INDEX;

    int total = index != (int)listing      ? 0
                : listing == DN_CATEGORIES ? DN_CATEGORIES
                                           : dn_listing_count(listing);
    for (int i = 0; i < dn_min(room, total); i++)
        members[i] = i;
    dn_answer(count, total);
    return MPI_SUCCESS;
}

int dn_category_describe(int index, dn_text name, dn_text description, int *cvar_count, int *pvar_count,
                         int *category_count)
{
    dn_category_members(index, DN_CVARS, 0, NULL, cvar_count);
    dn_category_members(index, DN_PVARS, 0, NULL, pvar_count);
    dn_category_members(index, DN_CATEGORIES, 0, NULL, category_count);
    return dn_listing_describe(DN_CATEGORIES, index,
                               &(dn_description){.name = name, .description = description});
}
