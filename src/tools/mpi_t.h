/* The tool information interface, MPI_T: the settings as control variables, the counters as performance
 * variables, and the events of progress/observer.h.
 *
 * It works before MPI_Init and after MPI_Finalize, from any thread. Functions return MPI_SUCCESS or a bare
 * MPI_T_ERR_ code, since no error handler runs. A query skips each result whose pointer is NULL.
 * Nothing is bound to an MPI object, and the set of variables and events never changes. */
#pragma once

#include "base/callback.h"
#include "datatype/type.h"
#include "object/info.h"

int dn_tools_init(int required, int *provided);
int dn_tools_finalize(void);
bool dn_tools_are_active(void);

/* Where the caller wants a string: `*length` is the room going in, and the size with terminator coming out.
 */
typedef struct {
    char *buffer;
    int *length;
} dn_text;

/* Where the caller wants what variables and events all have. */
typedef struct {
    dn_text name, description;
    int *verbosity, *bind;
    MPI_T_enum *enumeration;
} dn_description;

int dn_enumeration_describe(MPI_T_enum enumeration, int *count, dn_text name);
int dn_enumeration_item(MPI_T_enum enumeration, int index, int *value, dn_text name);

int dn_cvar_describe(int index, const dn_description *into, dn_type **type, int *scope);
int dn_cvar_open(int index, MPI_T_cvar_handle *handle, int *count);
int dn_cvar_close(MPI_T_cvar_handle *handle);
int dn_cvar_read(MPI_T_cvar_handle handle, int *value);
int dn_cvar_write(MPI_T_cvar_handle handle, const int *value);

int dn_pvar_find(const char *name, int var_class, int *index);
int dn_pvar_describe(int index, const dn_description *into, dn_type **type, int *var_class, int *read_only,
                     int *continuous, int *atomic);
int dn_pvar_session_open(MPI_T_pvar_session *handle);
int dn_pvar_session_close(MPI_T_pvar_session *handle);
int dn_pvar_open(MPI_T_pvar_session session_handle, int index, MPI_T_pvar_handle *handle, int *count);
int dn_pvar_close(MPI_T_pvar_session session_handle, MPI_T_pvar_handle *handle);
int dn_pvar_start(MPI_T_pvar_session session_handle, MPI_T_pvar_handle handle);
int dn_pvar_stop(MPI_T_pvar_session session_handle, MPI_T_pvar_handle handle);
int dn_pvar_reset(MPI_T_pvar_session session_handle, MPI_T_pvar_handle handle);

/* Reads the value into `old_value` and then sets it to `new_value`, in one step. Either may be NULL. */
int dn_pvar_exchange(MPI_T_pvar_session session_handle, MPI_T_pvar_handle handle,
                     unsigned long long *old_value, const unsigned long long *new_value);

/* The one source of events is this process, and its clock is that of MPI_Wtime. */
enum { DN_SOURCE_COUNT = 1 };

int dn_source_describe(int index, dn_text name, dn_text description, MPI_T_source_order *ordering,
                       dn_count *ticks_per_second, dn_count *max_ticks, dn_info **info);
int dn_source_timestamp(int index, dn_count *timestamp);

int dn_event_describe(int index, const dn_description *into, dn_type **types, MPI_Aint *displacements,
                      int *element_count, dn_info **info);
int dn_event_read(MPI_T_event_instance event, int element, void *value);
int dn_event_copy(MPI_T_event_instance event, void *values);
int dn_event_timestamp(MPI_T_event_instance event, dn_count *timestamp);
int dn_event_source(MPI_T_event_instance event, int *source);

int dn_registration_open(int index, MPI_T_event_registration *handle);
int dn_registration_close(MPI_T_event_registration handle, dn_callback on_free, void *user_data);
int dn_registration_set_callback(MPI_T_event_registration handle, MPI_T_cb_safety safety,
                                 dn_callback callback, void *user_data);
int dn_registration_set_dropped_handler(MPI_T_event_registration handle, dn_callback handler);

/* No hint is used, so this checks its arguments and gives an empty info, if one is wanted. */
int dn_registration_hints(MPI_T_event_registration handle, MPI_T_cb_safety safety, dn_info **used);

/* The four lists that a tool can look through. */
typedef enum { DN_CVARS, DN_PVARS, DN_EVENTS, DN_CATEGORIES } dn_listing;

int dn_listing_count(dn_listing listing);
int dn_listing_find(dn_listing listing, const char *name, int *index);

int dn_category_describe(int index, dn_text name, dn_text description, int *cvar_count, int *pvar_count,
                         int *category_count);

/* Gives the first `room` of a category's members, and how many there are. */
int dn_category_members(int index, dn_listing listing, int room, int *members, int *count);
