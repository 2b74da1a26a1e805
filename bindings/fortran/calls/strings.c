/* Strings, and the procedures whose strings need more than a copy. */

#include <string.h>

#include "procedures.h"

char *fortran_text(fortran_scratch *scratch, const char *text, fortran_length length)
{
    while (length > 0 && text[length - 1] == ' ')
        length--;

    char *result = fortran_reserve(scratch, (size_t)length + 1);
    memcpy(result, text, (size_t)length);
    result[length] = '\0';
    return result;
}

char *fortran_word(fortran_scratch *scratch, const char *text, fortran_length length)
{
    char *result = fortran_text(scratch, text, length);

    return result + strspn(result, " ");
}

char *fortran_text_room(fortran_scratch *scratch)
{
    char *room = fortran_reserve(scratch, FORTRAN_TEXT_ROOM);

    *room = '\0';
    return room;
}

void fortran_return_text(const char *text, char *result, fortran_length length)
{
    size_t kept = strnlen(text, (size_t)length);

    memcpy(result, text, kept);
    memset(result + kept, ' ', (size_t)length - kept);
}

/* `*size` is how much of the text the caller wants, and becomes its whole length. C's sizes count a
 * terminator, and Fortran's do not. */
static void return_sized_text(const char *text, MPI_Fint *size, char *result, fortran_length length)
{
    if (*size > 0) {
        fortran_return_text("", result, length);
        fortran_return_text(text, result, dn_min(length, *size));
    }
    *size = (MPI_Fint)strlen(text);
}

/* A negative size is passed on, for C to refuse. */
static int size_for_c(MPI_Fint size)
{
    return size < 0 ? size : FORTRAN_TEXT_ROOM;
}

void fortran_Info_get_string(const MPI_Fint *info, const char *key, MPI_Fint *buflen, char *value,
                             MPI_Fint *flag, MPI_Fint *ierror, fortran_length key_length,
                             fortran_length value_length)
{
    FORTRAN_SCRATCH(scratch);
    char *text = fortran_text_room(&scratch);
    int code = PMPI_Info_get_string(PMPI_Info_f2c(*info), fortran_word(&scratch, key, key_length),
                                    &(int){size_for_c(*buflen)}, text, flag);

    if (code == MPI_SUCCESS && *flag)
        return_sized_text(text, buflen, value, value_length);
    fortran_return(code, ierror);
}

void fortran_Session_get_nth_pset(const MPI_Fint *session, const MPI_Fint *info, const MPI_Fint *n,
                                  MPI_Fint *pset_len, char *pset_name, MPI_Fint *ierror,
                                  fortran_length pset_name_length)
{
    FORTRAN_SCRATCH(scratch);
    char *text = fortran_text_room(&scratch);
    int code = PMPI_Session_get_nth_pset(PMPI_Session_f2c(*session), PMPI_Info_f2c(*info), *n,
                                         &(int){size_for_c(*pset_len)}, text);

    if (code == MPI_SUCCESS)
        return_sized_text(text, pset_len, pset_name, pset_name_length);
    fortran_return(code, ierror);
}
