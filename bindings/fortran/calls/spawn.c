/* Spawning. The commands and their arguments mean something only at the root, so only it reads them. */

#include "procedures.h"

static bool is_root(MPI_Comm comm, int root)
{
    int rank = 0;

    return comm != MPI_COMM_NULL && PMPI_Comm_rank(comm, &rank) == MPI_SUCCESS && rank == root;
}

/* A list of strings that lie `stride` bytes apart ends at the first blank one. */
static char **argument_list(fortran_scratch *scratch, const char *first, size_t stride, fortran_length length)
{
    size_t count = 0;
    while (*fortran_word(scratch, first + count * stride, length))
        count++;

    char **list = fortran_reserve(scratch, (count + 1) * sizeof *list);
    for (size_t i = 0; i < count; i++)
        list[i] = fortran_word(scratch, first + i * stride, length);
    list[count] = NULL;
    return list;
}

static int *error_codes(MPI_Fint *codes)
{
    return fortran_is(codes, FORTRAN_ERRCODES_IGNORE) ? MPI_ERRCODES_IGNORE : codes;
}

void fortran_Comm_spawn(const char *command, const char *argv, const MPI_Fint *maxprocs, const MPI_Fint *info,
                        const MPI_Fint *root, const MPI_Fint *comm, MPI_Fint *intercomm,
                        MPI_Fint *array_of_errcodes, MPI_Fint *ierror, fortran_length command_length,
                        fortran_length argv_length)
{
    FORTRAN_SCRATCH(scratch);
    MPI_Comm c_comm = PMPI_Comm_f2c(*comm), c_intercomm = MPI_COMM_NULL;
    char **arguments = MPI_ARGV_NULL;

    if (is_root(c_comm, *root) && !fortran_is(argv, FORTRAN_ARGV_NULL))
        arguments = argument_list(&scratch, argv, (size_t)argv_length, argv_length);

    int code =
        PMPI_Comm_spawn(fortran_word(&scratch, command, command_length), arguments, *maxprocs,
                        PMPI_Info_f2c(*info), *root, c_comm, &c_intercomm, error_codes(array_of_errcodes));
    *intercomm = PMPI_Comm_c2f(c_intercomm);
    fortran_return(code, ierror);
}

void fortran_Comm_spawn_multiple(const MPI_Fint *count, const char *array_of_commands,
                                 const char *array_of_argv, const MPI_Fint *array_of_maxprocs,
                                 const MPI_Fint *array_of_info, const MPI_Fint *root, const MPI_Fint *comm,
                                 MPI_Fint *intercomm, MPI_Fint *array_of_errcodes, MPI_Fint *ierror,
                                 fortran_length array_of_commands_length, fortran_length array_of_argv_length)
{
    FORTRAN_SCRATCH(scratch);
    MPI_Comm c_comm = PMPI_Comm_f2c(*comm), c_intercomm = MPI_COMM_NULL;
    size_t programs = is_root(c_comm, *root) && *count > 0 ? (size_t)*count : 0;
    size_t command_size = (size_t)array_of_commands_length, argument_size = (size_t)array_of_argv_length;
    char **commands = fortran_reserve(&scratch, programs * sizeof *commands);
    MPI_Info *infos = fortran_reserve(&scratch, programs * sizeof *infos);
    char ***lists = MPI_ARGVS_NULL;

    if (!fortran_is(array_of_argv, FORTRAN_ARGVS_NULL))
        lists = fortran_reserve(&scratch, programs * sizeof *lists);
    for (size_t i = 0; i < programs; i++) {
        commands[i] = fortran_word(&scratch, array_of_commands + i * command_size, array_of_commands_length);
        infos[i] = PMPI_Info_f2c(array_of_info[i]);
        if (lists != MPI_ARGVS_NULL) /* a program's arguments are a row of the matrix */
            lists[i] = argument_list(&scratch, array_of_argv + i * argument_size, programs * argument_size,
                                     array_of_argv_length);
    }

    int code = PMPI_Comm_spawn_multiple(*count, commands, lists, array_of_maxprocs, infos, *root, c_comm,
                                        &c_intercomm, error_codes(array_of_errcodes));
    *intercomm = PMPI_Comm_c2f(c_intercomm);
    fortran_return(code, ierror);
}
