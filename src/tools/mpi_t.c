/* Starting and stopping MPI_T, and the control variables. */
#include "base/settings.h"
#include "tools/catalog.h"

pthread_mutex_t dn_tools_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int users;

int dn_tools_init(int required, int *provided)
{
    if (required != MPI_THREAD_SINGLE && required != MPI_THREAD_FUNNELED &&
        required != MPI_THREAD_SERIALIZED && required != MPI_THREAD_MULTIPLE)
        return MPI_T_ERR_INVALID;

    pthread_mutex_lock(&dn_tools_lock);
    int error = dn_settings_load() == MPI_SUCCESS ? MPI_SUCCESS : MPI_T_ERR_CANNOT_INIT;
    if (!error)
        users++;
    pthread_mutex_unlock(&dn_tools_lock);
    *provided = required;
    return error;
}

int dn_tools_finalize(void)
{
    pthread_mutex_lock(&dn_tools_lock);
    int error = users > 0 ? MPI_SUCCESS : MPI_T_ERR_NOT_INITIALIZED;
    if (!error && --users == 0) {
        dn_pvar_sessions_close_all();
        dn_registrations_close_all();
    }
    pthread_mutex_unlock(&dn_tools_lock);
    return error;
}

bool dn_tools_are_active(void)
{
    return users > 0;
}

int dn_cvar_describe(int index, const dn_description *into, dn_type **type, int *scope)
{
    dn_answer(type, dn_type_predefined(MPI_INT));
    dn_answer(scope, MPI_T_SCOPE_LOCAL);
    return dn_listing_describe(DN_CVARS, index, into);
}

/* A handle has no state of its own, so it is just the address of its setting. */
static dn_setting_facts *setting_of(MPI_T_cvar_handle handle)
{
    for (int i = 0; i < DN_SETTING_COUNT; i++)
        if (handle == (MPI_T_cvar_handle)&dn_settings[i])
            return &dn_settings[i];
    return NULL;
}

int dn_cvar_open(int index, MPI_T_cvar_handle *handle, int *count)
{
    if (index < 0 || index >= DN_SETTING_COUNT)
        return MPI_T_ERR_INVALID_INDEX;
    *handle = (MPI_T_cvar_handle)&dn_settings[index];
    *count = 1;
    return MPI_SUCCESS;
}

int dn_cvar_close(MPI_T_cvar_handle *handle)
{
    if (!setting_of(*handle))
        return MPI_T_ERR_INVALID_HANDLE;
    *handle = MPI_T_CVAR_HANDLE_NULL;
    return MPI_SUCCESS;
}

int dn_cvar_read(MPI_T_cvar_handle handle, int *value)
{
    const dn_setting_facts *setting = setting_of(handle);

    if (!setting)
        return MPI_T_ERR_INVALID_HANDLE;
    *value = setting->value;
    return MPI_SUCCESS;
}

int dn_cvar_write(MPI_T_cvar_handle handle, const int *value)
{
    dn_setting_facts *setting = setting_of(handle);

    if (!setting)
        return MPI_T_ERR_INVALID_HANDLE;
    if (!value || *value < setting->least || *value > setting->most)
        return MPI_T_ERR_INVALID;
    setting->value = *value;
    return MPI_SUCCESS;
}
