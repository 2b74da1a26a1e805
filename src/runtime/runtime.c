#include "runtime/runtime.h"

#include <pthread.h>
#include <string.h>

#include "base/error.h"
#include "base/lock.h"
#include "base/settings.h"
#include "base/spelling.h"
#include "boot/boot.h"
#include "comm/disconnect.h"
#include "comm/spawn.h"
#include "comm/world_barrier.h"
#include "io/file.h"
#include "object/attribute.h"
#include "object/comm.h"
#include "p2p/buffered.h"
#include "p2p/ending.h"
#include "p2p/network.h"
#include "p2p/p2p.h"
#include "rma/registry.h"
#include "runtime/session.h"
#include "tools/check/check.h"
#include "tools/deadlock/deadlock.h"
#include "tools/profile/profile.h"
#include "transport/liveness.h"

_Atomic int dn_runtime_users;
atomic_uchar dn_runtime_fast_paths;

/* Orders the arrival and departure of users. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static bool started;

static _Atomic enum { NOT_BEGUN, RUNNING, FINALIZED } world_state;
static int world_thread_level;
static pthread_t main_thread;

static const struct {
    int level;
    const char *name;
} thread_levels[] = {
    {MPI_THREAD_SINGLE, "MPI_THREAD_SINGLE"},
    {MPI_THREAD_FUNNELED, "MPI_THREAD_FUNNELED"},
    {MPI_THREAD_SERIALIZED, "MPI_THREAD_SERIALIZED"},
    {MPI_THREAD_MULTIPLE, "MPI_THREAD_MULTIPLE"},
};

enum { THREAD_LEVEL_COUNT = dn_length_of(thread_levels) };

const char *dn_thread_level_name(int level)
{
    for (int i = 0; i < THREAD_LEVEL_COUNT; i++)
        if (thread_levels[i].level == level)
            return thread_levels[i].name;
    return NULL;
}

int dn_thread_level_parse(const char *name, int *level)
{
    for (int i = 0; i < THREAD_LEVEL_COUNT; i++)
        if (strcmp(thread_levels[i].name, name) == 0) {
            *level = thread_levels[i].level;
            return MPI_SUCCESS;
        }
    return dn_error(MPI_ERR_INFO_VALUE, "thread_level is \"%s\", which is none of the MPI_THREAD_ names",
                    name);
}

static void allow_fast_paths(void)
{
    if (!dn_runtime_users || dn_observing)
        dn_runtime_fast_paths = DN_NO_FAST_PATHS;
    else
        dn_runtime_fast_paths = dn_program_has_threads() || dn_name_has_vcis(dn_this_peer->name)
                                    ? DN_LOCKING_FAST_PATHS
                                    : DN_ALL_FAST_PATHS;
}

static void set_active(bool active)
{
    dn_liveness_set_active(active);
    dn_boot_set_active(active);
    if (active)
        dn_background_allow();
}

static int start_once(void)
{
    if (started)
        return MPI_SUCCESS;
    dn_try(dn_settings_load());
    dn_devices_look();
    dn_try(dn_boot_start());
    dn_error_rank = dn_boot.rank;
    dn_error_end_job = dn_boot_abort;
    if (dn_boot.rank == 0 && !dn_boot.parent)
        dn_spelling_check_environment();
    /* The checking mode relies on one order of all packets between two ranks. */
    dn_try(dn_transport_start(dn_program_has_threads() && !dn_setting_value(DN_SETTING_CHECK)));
    dn_p2p_start();
    if (dn_multi_node)
        dn_try(dn_network_join());
    dn_deadlock_start();
    if (dn_boot.parent)
        dn_try(dn_parents_connect(dn_set_members(DN_SET_WORLD, NULL)));
    dn_try(dn_profile_start());
    dn_check_start();
    dn_devices_watch();
    started = true;
    return MPI_SUCCESS;
}

int dn_runtime_acquire(int thread_level)
{
    pthread_mutex_lock(&mutex);
    if (thread_level == MPI_THREAD_MULTIPLE && !dn_program_has_threads())
        dn_become_threaded(started);
    if (thread_level == MPI_THREAD_MULTIPLE)
        dn_threading.are_only_bindings = false;
    int code = start_once();
    if (code == MPI_SUCCESS)
        dn_p2p_announce(DN_OPEN);
    if (code == MPI_SUCCESS && dn_runtime_users++ == 0) {
        set_active(true);
        dn_network_resume();
    }
    allow_fast_paths();
    pthread_mutex_unlock(&mutex);
    return code;
}

void dn_runtime_count_thread(int change)
{
    pthread_mutex_lock(&mutex);
    dn_threading.bindings_threads += change;
    if (!dn_program_has_threads()) {
        dn_threading.are_only_bindings = true;
        dn_become_threaded(true);
        allow_fast_paths();
    }
    pthread_mutex_unlock(&mutex);
}

/* The tools end collectively, once. While one thread waits in that, another may open and close a session, and
 * find itself the last user too. That one gets false, and must leave the shutdown to the first. */
static bool finish_observing(void)
{
    static atomic_bool has_begun, has_ended;
    if (atomic_exchange(&has_begun, true))
        return has_ended;
    if (dn_profiling)
        dn_profile_finish(dn_set_members(DN_SET_WORLD, NULL));
    if (dn_checking)
        dn_check_finish(dn_set_members(DN_SET_WORLD, NULL));
    has_ended = true;
    return true;
}

void dn_runtime_release(const dn_session *session)
{
    pthread_mutex_lock(&mutex);
    if (dn_runtime_users == 1)
        dn_p2p_announce(DN_CLOSING);
    pthread_mutex_unlock(&mutex);
    dn_p2p_finish(session);
    if (--dn_runtime_users > 0 || !finish_observing())
        return;
    dn_p2p_drain();
    pthread_mutex_lock(&mutex);
    if (dn_runtime_users == 0)
        dn_background_stop();
    pthread_mutex_unlock(&mutex);
    dn_network_settle();
    pthread_mutex_lock(&mutex);
    if (dn_runtime_users == 0) {
        dn_send_buffer_abandon(&dn_process_send_buffer);
        dn_p2p_announce(DN_RECEIVES_NO_MORE);
        set_active(false);
    }
    allow_fast_paths();
    pthread_mutex_unlock(&mutex);
}

int dn_init(int required, int *provided)
{
    if (!dn_thread_level_name(required))
        return dn_error(MPI_ERR_ARG, "required is %d, which is none of the MPI_THREAD_ values", required);
    if (world_state != NOT_BEGUN)
        return dn_error(MPI_ERR_OTHER, "MPI has already been %s",
                        dn_is_finalized() ? "finalized" : "initialized");

    dn_try(dn_runtime_acquire(required));
    main_thread = pthread_self();
    *provided = world_thread_level = required;
    dn_comms_start(dn_set_members(DN_SET_WORLD, NULL), dn_set_members(DN_SET_SELF, NULL));
    dn_info_note_launch(dn_boot.size, dn_thread_level_name(required));
    world_state = RUNNING;
    /* What any rank has done before MPI_Init, such as removing old output, must come before what follows. */
    return dn_world_barrier(&(bool){false});
}

int dn_finalize(void)
{
    if (world_state != RUNNING)
        return dn_error(MPI_ERR_OTHER, "MPI %s",
                        world_state == NOT_BEGUN ? "has not been initialized" : "has already been finalized");

    /* The delete callbacks may use all of MPI. */
    dn_try(dn_attributes_delete(dn_scope_attributes(&dn_self->scope)));
    dn_try(dn_attributes_delete(dn_scope_attributes(&dn_world->scope)));
    dn_open_files_finish(NULL);
    dn_try(dn_unfreed_windows_finish(NULL));
    dn_send_buffer_abandon(&dn_self->send_buffer);
    dn_send_buffer_abandon(&dn_world->send_buffer);
    dn_send_buffer_abandon(&dn_process_send_buffer);
    dn_try(dn_comm_settle(dn_world));
    dn_runtime_release(NULL);
    dn_comms_stop();
    world_state = FINALIZED;
    return MPI_SUCCESS;
}

bool dn_is_initialized(void)
{
    return world_state != NOT_BEGUN;
}

bool dn_is_finalized(void)
{
    return world_state == FINALIZED;
}

bool dn_is_thread_main(void)
{
    return dn_is_initialized() && pthread_equal(main_thread, pthread_self());
}

int dn_thread_level(void)
{
    return dn_is_initialized() ? world_thread_level : MPI_THREAD_MULTIPLE;
}
