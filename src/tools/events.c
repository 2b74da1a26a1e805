/* Events: what a tool registers for, and delivery to its callbacks.
 *
 * An event is delivered at once, by the thread that raises it. That thread may be deep inside the library, so
 * a callback must be registered as at least MPI_T_CB_REQUIRE_MPI_RESTRICTED, or under MPI_THREAD_MULTIPLE as
 * thread safe. For a registration without such a callback, the event is counted as dropped. */
#include "progress/background.h"
#include "progress/observer.h"

#include <string.h>

#include "base/error.h"
#include "base/lock.h"
#include "base/memory.h"
#include "base/wait.h"
#include "tools/catalog.h"

static const MPI_T_cb_safety levels[] = {MPI_T_CB_REQUIRE_NONE, MPI_T_CB_REQUIRE_MPI_RESTRICTED,
                                         MPI_T_CB_REQUIRE_THREAD_SAFE, MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE};
enum { RESTRICTED = 1, THREAD_SAFE = 2, LEVELS = 4 };

typedef struct {
    dn_callback callback;
    void *state;
} closure;

typedef struct {
    dn_list_link link;
    dn_event_type type;
    closure callbacks[LEVELS], on_free;
    dn_callback on_dropped;
    dn_count dropped; /* and not yet reported */
    int deliveries;   /* in progress; the last one destroys a closed registration */
    bool is_closed;
} registration;

typedef struct {
    dn_event_type type;
    const int64_t *elements;
    dn_count timestamp;
} instance;

static dn_list registrations;

int dn_source_describe(int index, dn_text name, dn_text description, MPI_T_source_order *ordering,
                       dn_count *ticks_per_second, dn_count *max_ticks, dn_info **info)
{
    if (index != 0)
        return MPI_T_ERR_INVALID_INDEX;
    dn_text_answer(name, "process");
    dn_text_answer(description, "All threads of this process, timed by the machine's monotonic clock");
    dn_answer(ordering, MPI_T_SOURCE_UNORDERED);
    dn_answer(ticks_per_second, 1000000000);
    dn_answer(max_ticks, INT64_MAX);
    dn_answer(info, dn_info_new());
    return MPI_SUCCESS;
}

int dn_source_timestamp(int index, dn_count *timestamp)
{
    *timestamp = dn_now();
    return index == 0 ? MPI_SUCCESS : MPI_T_ERR_INVALID_INDEX;
}

int dn_event_describe(int index, const dn_description *into, dn_type **types, MPI_Aint *displacements,
                      int *element_count, dn_info **info)
{
    dn_try(dn_listing_describe(DN_EVENTS, index, into));
    for (int i = 0; element_count && i < dn_min(*element_count, dn_event_table[index].count); i++) {
        if (types)
            types[i] = dn_type_predefined(MPI_COUNT);
        if (displacements)
            displacements[i] = i * (MPI_Aint)sizeof(MPI_Count);
    }
    dn_answer(element_count, dn_event_table[index].count);
    dn_answer(info, dn_info_new());
    return MPI_SUCCESS;
}

int dn_event_read(MPI_T_event_instance event, int element, void *value)
{
    const instance *of = (const instance *)event;

    if (!of)
        return MPI_T_ERR_INVALID_HANDLE;
    if (element < 0 || element >= dn_event_table[of->type].count)
        return MPI_T_ERR_INVALID_INDEX;
    memcpy(value, &of->elements[element], sizeof *of->elements);
    return MPI_SUCCESS;
}

int dn_event_copy(MPI_T_event_instance event, void *values)
{
    const instance *of = (const instance *)event;

    if (!of)
        return MPI_T_ERR_INVALID_HANDLE;
    memcpy(values, of->elements, (size_t)dn_event_table[of->type].count * sizeof *of->elements);
    return MPI_SUCCESS;
}

int dn_event_timestamp(MPI_T_event_instance event, dn_count *timestamp)
{
    if (!event)
        return MPI_T_ERR_INVALID_HANDLE;
    *timestamp = ((const instance *)event)->timestamp;
    return MPI_SUCCESS;
}

int dn_event_source(MPI_T_event_instance event, int *source)
{
    *source = 0;
    return event ? MPI_SUCCESS : MPI_T_ERR_INVALID_HANDLE;
}

/* Of the callbacks that are safe at `level`, the one that was registered for the lowest level. */
static closure choose_callback(const registration *of, int level)
{
    while (level < LEVELS - 1 && !of->callbacks[level].callback.function)
        level++;
    return of->callbacks[level];
}

/* Called with the lock held, which it lets go of while the tool's code runs. */
static void report_dropped(registration *to, int level, void *state)
{
    dn_callback handler = to->on_dropped;
    dn_count dropped = to->dropped;

    if (!handler.function || dropped == 0)
        return;
    to->dropped = 0;
    pthread_mutex_unlock(&dn_tools_lock);
    handler.abi->report_dropped(handler.function, dropped, (MPI_T_event_registration)to, 0, levels[level],
                                state);
    pthread_mutex_lock(&dn_tools_lock);
}

static void deliver(registration *to, instance *event, int level)
{
    closure chosen = choose_callback(to, level);

    if (!chosen.callback.function) {
        to->dropped++;
        return;
    }
    report_dropped(to, level, chosen.state);
    pthread_mutex_unlock(&dn_tools_lock);
    chosen.callback.abi->deliver_event(chosen.callback.function, (MPI_T_event_instance)event,
                                       (MPI_T_event_registration)to, levels[level], chosen.state);
    pthread_mutex_lock(&dn_tools_lock);
}

/* Ends one delivery, and gives the link that follows. */
static dn_list_link *leave(registration *of, int level)
{
    dn_callback on_free = of->on_free.callback;
    bool is_last = of->is_closed && of->deliveries == 1;

    if (is_last && on_free.function) {
        pthread_mutex_unlock(&dn_tools_lock);
        on_free.abi->free_registration(on_free.function, (MPI_T_event_registration)of, levels[level],
                                       of->on_free.state);
        pthread_mutex_lock(&dn_tools_lock);
    }
    of->deliveries--;

    dn_list_link *next = of->link.next;
    if (is_last) {
        dn_list_remove(&registrations, &of->link);
        free(of);
    }
    return next;
}

static void announce(dn_event_type type, const int64_t *elements)
{
    instance event = {type, elements, dn_now()};
    int level = dn_program_has_threads() || dn_is_helper ? THREAD_SAFE : RESTRICTED;

    pthread_mutex_lock(&dn_tools_lock);
    for (dn_list_link *link = registrations.first; link;) {
        registration *each = (registration *)link;

        if (each->type != type || each->is_closed) {
            link = link->next;
            continue;
        }
        each->deliveries++;
        deliver(each, &event, level);
        link = leave(each, level);
    }
    pthread_mutex_unlock(&dn_tools_lock);
}

static void update_listener(dn_event_type type)
{
    bool is_wanted = false;

    dn_list_each (link, &registrations)
        is_wanted |= ((registration *)link)->type == type && !((registration *)link)->is_closed;
    dn_observer.listeners[type] = is_wanted ? announce : NULL;
    dn_background_watch(); /* the helper keeps away from listeners */
}

int dn_registration_open(int index, MPI_T_event_registration *handle)
{
    if (index < 0 || index >= DN_EVENT_TYPES)
        return MPI_T_ERR_INVALID_INDEX;

    registration *made = dn_new(registration, 1);
    made->type = (dn_event_type)index;
    pthread_mutex_lock(&dn_tools_lock);
    dn_list_append(&registrations, &made->link);
    update_listener(made->type);
    pthread_mutex_unlock(&dn_tools_lock);
    *handle = (MPI_T_event_registration)made;
    return MPI_SUCCESS;
}

/* Takes the lock if the registration is open. */
static registration *lock_registration(MPI_T_event_registration handle)
{
    pthread_mutex_lock(&dn_tools_lock);
    registration *found = dn_list_member(&registrations, handle);
    if (found && !found->is_closed)
        return found;
    pthread_mutex_unlock(&dn_tools_lock);
    return NULL;
}

/* Counts as a delivery, so that whichever ends last destroys the registration. */
static dn_list_link *close_registration(registration *ended)
{
    ended->is_closed = true;
    ended->deliveries++;
    update_listener(ended->type);
    report_dropped(ended, 0, choose_callback(ended, 0).state);
    return leave(ended, 0);
}

int dn_registration_close(MPI_T_event_registration handle, dn_callback on_free, void *user_data)
{
    registration *found = lock_registration(handle);

    if (!found)
        return MPI_T_ERR_INVALID_HANDLE;
    found->on_free = (closure){on_free, user_data};
    close_registration(found);
    pthread_mutex_unlock(&dn_tools_lock);
    return MPI_SUCCESS;
}

void dn_registrations_close_all(void)
{
    for (dn_list_link *link = registrations.first; link;)
        link = ((registration *)link)->is_closed ? link->next : close_registration((registration *)link);
}

/* LEVELS for a value that is no level. */
static int level_of(MPI_T_cb_safety safety)
{
    int level = 0;

    while (level < LEVELS && levels[level] != safety)
        level++;
    return level;
}

int dn_registration_set_callback(MPI_T_event_registration handle, MPI_T_cb_safety safety,
                                 dn_callback callback, void *user_data)
{
    int level = level_of(safety);
    if (level == LEVELS)
        return MPI_T_ERR_INVALID;

    registration *found = lock_registration(handle);
    if (!found)
        return MPI_T_ERR_INVALID_HANDLE;
    found->callbacks[level] = (closure){callback, user_data};
    pthread_mutex_unlock(&dn_tools_lock);
    return MPI_SUCCESS;
}

int dn_registration_set_dropped_handler(MPI_T_event_registration handle, dn_callback handler)
{
    registration *found = lock_registration(handle);

    if (!found)
        return MPI_T_ERR_INVALID_HANDLE;
    found->on_dropped = handler;
    pthread_mutex_unlock(&dn_tools_lock);
    return MPI_SUCCESS;
}

int dn_registration_hints(MPI_T_event_registration handle, MPI_T_cb_safety safety, dn_info **used)
{
    if (!lock_registration(handle))
        return MPI_T_ERR_INVALID_HANDLE;
    pthread_mutex_unlock(&dn_tools_lock);
    if (level_of(safety) == LEVELS)
        return MPI_T_ERR_INVALID;
    dn_answer(used, dn_info_new());
    return MPI_SUCCESS;
}
