/* Attributes. Fortran's integers are stored in boxes, and so are the procedures of its keys. */

#include <string.h>

#include "object/box.h"
#include "procedures.h"

/* The deprecated procedures have an INTEGER where the others have an address-sized one. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the address of an MPI_Aint must serve for an int");

typedef void copy_procedure(const MPI_Fint *owner, const MPI_Fint *keyval, MPI_Aint *extra_state,
                            const MPI_Aint *value, MPI_Aint *copy, MPI_Fint *flag, MPI_Fint *ierror);
typedef void delete_procedure(const MPI_Fint *owner, const MPI_Fint *keyval, MPI_Aint *value,
                              MPI_Aint *extra_state, MPI_Fint *ierror);

typedef struct {
    copy_procedure *copy;
    delete_procedure *erase;
    MPI_Aint extra_state;
    bool is_narrow;
} key_procedures;

static void *box_of(MPI_Aint integer)
{
    return dn_box_new(&integer, sizeof integer);
}

static MPI_Aint integer_of(const void *value)
{
    return dn_is_box(value) ? *(const MPI_Aint *)value : (MPI_Aint)value;
}

static int copy_attribute(MPI_Fint owner, int keyval, key_procedures *key, void *value, void **copy,
                          int *flag)
{
    MPI_Aint integer = integer_of(value), result = 0;
    MPI_Fint code = MPI_SUCCESS;

    *flag = false;
    key->copy(&owner, &keyval, &key->extra_state, &integer, &result, flag, &code);
    if (code == MPI_SUCCESS && *flag)
        *copy = box_of(key->is_narrow ? (MPI_Fint)result : result);
    return code;
}

static int delete_attribute(MPI_Fint owner, int keyval, void *value, key_procedures *key)
{
    MPI_Fint code = MPI_SUCCESS;

    key->erase(&owner, &keyval, &(MPI_Aint){integer_of(value)}, &key->extra_state, &code);
    return code;
}

static void *new_key(fortran_procedure *copy, fortran_procedure *erase, MPI_Aint extra_state, bool is_narrow)
{
    key_procedures key = {(copy_procedure *)copy, (delete_procedure *)erase, extra_state, is_narrow};

    return dn_box_new(&key, sizeof key);
}

/* For the call that was to take a box. */
static void finish(int code, void *box, MPI_Fint *ierror)
{
    if (code != MPI_SUCCESS)
        dn_box_release(box);
    fortran_return(code, ierror);
}

/* In C, these predefined attributes point at an int. */
static bool points_at_int(int key)
{
    return key == MPI_TAG_UB || key == MPI_HOST || key == MPI_IO || key == MPI_WTIME_IS_GLOBAL ||
           key == MPI_UNIVERSE_SIZE || key == MPI_LASTUSEDCODE || key == MPI_APPNUM ||
           key == MPI_WIN_DISP_UNIT || key == MPI_WIN_CREATE_FLAVOR || key == MPI_WIN_MODEL;
}

static int key_for_c(MPI_Fint keyval)
{
    int key = (int)((MPI_Aint)keyval - fortran_this_dialect.key_offset);

    return points_at_int(key) || key == MPI_WIN_BASE || key == MPI_WIN_SIZE ? key : keyval;
}

static MPI_Aint value_for_fortran(int key, const void *value)
{
    if (points_at_int(key))
        return *(const int *)value;
    return key == MPI_WIN_SIZE ? *(const MPI_Aint *)value : integer_of(value);
}

/* The procedures for one kind of object. */
#define DEFINE_ATTRIBUTES(Kind, Handle)                                                                      \
    static int copy_for_##Kind(Handle owner, int keyval, void *key, void *value, void *copy, int *flag)      \
    {                                                                                                        \
        return copy_attribute(PMPI_##Kind##_c2f(owner), keyval, key, value, copy, flag);                     \
    }                                                                                                        \
                                                                                                             \
    static int delete_for_##Kind(Handle owner, int keyval, void *value, void *key)                           \
    {                                                                                                        \
        return delete_attribute(PMPI_##Kind##_c2f(owner), keyval, value, key);                               \
    }                                                                                                        \
                                                                                                             \
    void fortran_##Kind##_create_keyval(fortran_procedure *copy, fortran_procedure *erase, MPI_Fint *keyval, \
                                        const MPI_Aint *extra_state, MPI_Fint *ierror)                       \
    {                                                                                                        \
        void *key = new_key(copy, erase, *extra_state, false);                                               \
        finish(PMPI_##Kind##_create_keyval(copy_for_##Kind, delete_for_##Kind, keyval, key), key, ierror);   \
    }                                                                                                        \
                                                                                                             \
    void fortran_##Kind##_set_attr(const MPI_Fint *owner, const MPI_Fint *keyval, const MPI_Aint *integer,   \
                                   MPI_Fint *ierror)                                                         \
    {                                                                                                        \
        void *value = box_of(*integer);                                                                      \
        finish(PMPI_##Kind##_set_attr(PMPI_##Kind##_f2c(*owner), *keyval, value), value, ierror);            \
    }                                                                                                        \
                                                                                                             \
    void fortran_##Kind##_get_attr(const MPI_Fint *owner, const MPI_Fint *keyval, MPI_Aint *integer,         \
                                   MPI_Fint *flag, MPI_Fint *ierror)                                         \
    {                                                                                                        \
        void *value = NULL;                                                                                  \
        int key = key_for_c(*keyval);                                                                        \
        int code = PMPI_##Kind##_get_attr(PMPI_##Kind##_f2c(*owner), key, &value, flag);                     \
        if (code == MPI_SUCCESS && *flag)                                                                    \
            *integer = value_for_fortran(key, value);                                                        \
        fortran_return(code, ierror);                                                                        \
    }

DEFINE_ATTRIBUTES(Comm, MPI_Comm)
DEFINE_ATTRIBUTES(Type, MPI_Datatype)
DEFINE_ATTRIBUTES(Win, MPI_Win)

void fortran_Keyval_create(fortran_procedure *copy_fn, fortran_procedure *delete_fn, MPI_Fint *keyval,
                           const MPI_Fint *extra_state, MPI_Fint *ierror)
{
    void *key = new_key(copy_fn, delete_fn, *extra_state, true);

    finish(PMPI_Comm_create_keyval(copy_for_Comm, delete_for_Comm, keyval, key), key, ierror);
}

void fortran_Attr_put(const MPI_Fint *comm, const MPI_Fint *keyval, const MPI_Fint *attribute_val,
                      MPI_Fint *ierror)
{
    fortran_Comm_set_attr(comm, keyval, &(MPI_Aint){*attribute_val}, ierror);
}

void fortran_Attr_get(const MPI_Fint *comm, const MPI_Fint *keyval, MPI_Fint *attribute_val, MPI_Fint *flag,
                      MPI_Fint *ierror)
{
    MPI_Aint integer = *attribute_val;

    fortran_Comm_get_attr(comm, keyval, &integer, flag, ierror);
    *attribute_val = (MPI_Fint)integer;
}

/* The predefined callbacks. Programs also call them. */

#pragma GCC diagnostic ignored "-Wunused-parameter"

void fortran_duplicate(const MPI_Fint *owner, const MPI_Fint *keyval, void *extra_state,
                       const MPI_Aint *value, MPI_Aint *copy, MPI_Fint *flag, MPI_Fint *ierror)
{
    *copy = *value, *flag = true, *ierror = MPI_SUCCESS;
}

void fortran_duplicate_integer(const MPI_Fint *owner, const MPI_Fint *keyval, void *extra_state,
                               const void *value, void *copy, MPI_Fint *flag, MPI_Fint *ierror)
{
    memcpy(copy, value, sizeof(MPI_Fint));
    *flag = true, *ierror = MPI_SUCCESS;
}

void fortran_do_not_copy(const MPI_Fint *owner, const MPI_Fint *keyval, void *extra_state, const void *value,
                         void *copy, MPI_Fint *flag, MPI_Fint *ierror)
{
    *flag = false, *ierror = MPI_SUCCESS;
}

void fortran_do_not_delete(const MPI_Fint *owner, const MPI_Fint *keyval, void *value, void *extra_state,
                           MPI_Fint *ierror)
{
    *ierror = MPI_SUCCESS;
}
