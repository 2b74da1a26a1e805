/* Performance variables: each handle is a tool's own view of one of the library's counters.
 *
 * A level is always running and cannot be written. Any other counter starts at 0 and stopped, and its handle
 * adds up what happens while it is started, so that tools do not disturb each other. */
#include "base/counters.h"
#include "base/error.h"
#include "base/list.h"
#include "base/memory.h"
#include "tools/catalog.h"

typedef struct {
    dn_list_link link;
    dn_list views;
} session;

typedef struct {
    dn_list_link link;
    dn_counter counter;
    bool is_started;
    unsigned long long value; /* while it is started: what to add to the counter */
} view;

static dn_list sessions;

static bool is_level(int counter)
{
    return dn_counter_table[counter].is_level;
}

static int class_of(int counter)
{
    return is_level(counter) ? MPI_T_PVAR_CLASS_LEVEL : MPI_T_PVAR_CLASS_COUNTER;
}

int dn_pvar_find(const char *name, int var_class, int *index)
{
    dn_try(dn_listing_find(DN_PVARS, name, index));
    return class_of(*index) == var_class ? MPI_SUCCESS : MPI_T_ERR_INVALID_NAME;
}

int dn_pvar_describe(int index, const dn_description *into, dn_type **type, int *var_class, int *read_only,
                     int *continuous, int *atomic)
{
    dn_try(dn_listing_describe(DN_PVARS, index, into));
    dn_answer(type, dn_type_predefined(MPI_UNSIGNED_LONG_LONG));
    dn_answer(var_class, class_of(index));
    dn_answer(read_only, is_level(index));
    dn_answer(continuous, is_level(index));
    dn_answer(atomic, !is_level(index));
    return MPI_SUCCESS;
}

int dn_pvar_session_open(MPI_T_pvar_session *handle)
{
    session *made = dn_new(session, 1);

    pthread_mutex_lock(&dn_tools_lock);
    dn_list_append(&sessions, &made->link);
    pthread_mutex_unlock(&dn_tools_lock);
    *handle = (MPI_T_pvar_session)made;
    return MPI_SUCCESS;
}

static void destroy_session(session *ended)
{
    dn_list_each (link, &ended->views)
        free(link);
    dn_list_remove(&sessions, &ended->link);
    free(ended);
}

void dn_pvar_sessions_close_all(void)
{
    dn_list_each (link, &sessions)
        destroy_session((session *)link);
}

/* Takes the lock if the session exists. */
static session *lock_session(MPI_T_pvar_session handle)
{
    pthread_mutex_lock(&dn_tools_lock);
    session *found = dn_list_member(&sessions, handle);
    if (!found)
        pthread_mutex_unlock(&dn_tools_lock);
    return found;
}

static int unlock(int error)
{
    pthread_mutex_unlock(&dn_tools_lock);
    return error;
}

int dn_pvar_session_close(MPI_T_pvar_session *handle)
{
    session *owner = lock_session(*handle);

    if (!owner)
        return MPI_T_ERR_INVALID_SESSION;
    destroy_session(owner);
    *handle = MPI_T_PVAR_SESSION_NULL;
    return unlock(MPI_SUCCESS);
}

int dn_pvar_open(MPI_T_pvar_session session_handle, int index, MPI_T_pvar_handle *handle, int *count)
{
    if (index < 0 || index >= DN_COUNTER_COUNT)
        return MPI_T_ERR_INVALID_INDEX;

    session *owner = lock_session(session_handle);
    if (!owner)
        return MPI_T_ERR_INVALID_SESSION;

    view *made = dn_new(view, 1);
    made->counter = (dn_counter)index;
    made->is_started = is_level(index);
    dn_list_append(&owner->views, &made->link);
    *handle = (MPI_T_pvar_handle)made;
    *count = 1;
    return unlock(MPI_SUCCESS);
}

int dn_pvar_close(MPI_T_pvar_session session_handle, MPI_T_pvar_handle *handle)
{
    session *owner = lock_session(session_handle);

    if (!owner)
        return MPI_T_ERR_INVALID_SESSION;

    view *found = dn_list_member(&owner->views, *handle);
    if (!found)
        return unlock(MPI_T_ERR_INVALID_HANDLE);
    dn_list_remove(&owner->views, &found->link);
    free(found);
    *handle = MPI_T_PVAR_HANDLE_NULL;
    return unlock(MPI_SUCCESS);
}

static unsigned long long running_part(const view *of)
{
    return of->is_started ? (unsigned long long)dn_counter_read(of->counter) : 0;
}

static void start(view *of)
{
    if (!of->is_started) {
        of->is_started = true;
        of->value -= running_part(of);
    }
}

static void stop(view *of)
{
    of->value += running_part(of);
    of->is_started = false;
}

static void reset(view *of)
{
    of->value = 0 - running_part(of);
}

/* MPI_T_PVAR_ALL_HANDLES passes over the levels; naming one gives `refusal`. */
static int change(MPI_T_pvar_session session_handle, MPI_T_pvar_handle handle, void (*action)(view *),
                  int refusal)
{
    session *owner = lock_session(session_handle);

    if (!owner)
        return MPI_T_ERR_INVALID_SESSION;
    if (handle == MPI_T_PVAR_ALL_HANDLES) {
        dn_list_each (link, &owner->views)
            if (!is_level(((view *)link)->counter))
                action((view *)link);
        return unlock(MPI_SUCCESS);
    }

    view *found = dn_list_member(&owner->views, handle);
    if (!found || is_level(found->counter))
        return unlock(found ? refusal : MPI_T_ERR_INVALID_HANDLE);
    action(found);
    return unlock(MPI_SUCCESS);
}

int dn_pvar_start(MPI_T_pvar_session session_handle, MPI_T_pvar_handle handle)
{
    return change(session_handle, handle, start, MPI_T_ERR_PVAR_NO_STARTSTOP);
}

int dn_pvar_stop(MPI_T_pvar_session session_handle, MPI_T_pvar_handle handle)
{
    return change(session_handle, handle, stop, MPI_T_ERR_PVAR_NO_STARTSTOP);
}

int dn_pvar_reset(MPI_T_pvar_session session_handle, MPI_T_pvar_handle handle)
{
    return change(session_handle, handle, reset, MPI_T_ERR_PVAR_NO_WRITE);
}

int dn_pvar_exchange(MPI_T_pvar_session session_handle, MPI_T_pvar_handle handle,
                     unsigned long long *old_value, const unsigned long long *new_value)
{
    if (!old_value && !new_value)
        return MPI_T_ERR_INVALID;

    session *owner = lock_session(session_handle);
    if (!owner)
        return MPI_T_ERR_INVALID_SESSION;

    view *found = dn_list_member(&owner->views, handle);
    if (!found)
        return unlock(MPI_T_ERR_INVALID_HANDLE);
    if (new_value && is_level(found->counter))
        return unlock(MPI_T_ERR_PVAR_NO_WRITE);

    unsigned long long running = running_part(found);
    dn_answer(old_value, found->value + running);
    if (new_value)
        found->value = *new_value - running;
    return unlock(MPI_SUCCESS);
}
