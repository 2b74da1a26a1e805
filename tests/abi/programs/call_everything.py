"""Calls every function of mpi.h with null pointers, and again with handles that were never made.

Prints each call before it is made, so that the last line names the one that crashed.
"""

import ctypes
import re
import sys
from pathlib import Path

BUILD = Path(sys.argv[1])
HEADER = (BUILD / "include/mpi.h").read_text()
MPI = ctypes.CDLL(str(BUILD / "lib/libmpi_abi.so.1"))
CONSTANTS = {
    name: int(value, 0) for name, value in re.findall(r"#define MPI_(\w+) \W*(?:\w+\))?(\d\w*)", HEADER)
}
INVENTED = 0xC0012345

# These have no error to give, would end the run, or would wait for a message.
NEVER = re.compile(r".*_(toint|fromint|c2f|f2c)$|Aint_|Abort|Finalize|T_finalize")
NOT_WITH_REAL_HANDLES = re.compile(r"Comm_join|Comm_set_errhandler|.*_call_errhandler|Win_wait|Probe")


def call(name, *arguments):
    return getattr(MPI, f"MPI_{name}")(*map(ctypes.c_void_p, arguments))


def make(name, *arguments):
    handle = ctypes.c_void_p()
    assert call(name, *arguments, ctypes.addressof(handle)) == 0, name
    return handle.value


def real_handles():
    comm, no_info, returning = CONSTANTS["COMM_SELF"], CONSTANTS["INFO_NULL"], CONSTANTS["ERRORS_RETURN"]
    mode = CONSTANTS["MODE_CREATE"] | CONSTANTS["MODE_RDWR"]
    window = make("Win_create_dynamic", no_info, comm)
    call("Win_set_errhandler", window, returning)
    path = ctypes.create_string_buffer(b"scratch")
    return {
        "MPI_Comm": comm,
        "MPI_Datatype": CONSTANTS["INT"],
        "MPI_Errhandler": returning,
        "MPI_File": make("File_open", comm, ctypes.addressof(path), mode, no_info),
        "MPI_Group": make("Comm_group", comm),
        "MPI_Info": make("Info_create"),
        "MPI_Op": CONSTANTS["SUM"],
        "MPI_Request": CONSTANTS["REQUEST_NULL"],
        "MPI_Session": make("Session_init", no_info, returning),
        "MPI_Win": window,
    }


def argument(parameter, handles):
    c_type, name = parameter.rsplit(" ", 1)
    if "*" in parameter or "[" in parameter or re.search("rank|root|dest|source|leader", name):
        return 0
    return handles.get(c_type, 1)


def main():
    call("Init", 0, 0)
    make("T_init_thread", 0)
    call("Comm_set_errhandler", CONSTANTS["COMM_SELF"], CONSTANTS["ERRORS_RETURN"])
    real = real_handles()
    invented = dict.fromkeys(real, INVENTED)

    for name, inside in re.findall(r"^int MPI_(\w+)\((.*)\);", HEADER, re.MULTILINE):
        parameters = [each for each in inside.split(", ") if " " in each]
        if NEVER.match(name):
            continue
        if any(argument(each, invented) == INVENTED for each in parameters):
            print(name, "with invented handles", flush=True)
            assert call(name, *(argument(each, invented) for each in parameters)) != 0
        if re.search(r"[*\[]", inside) and not NOT_WITH_REAL_HANDLES.match(name):
            print(name, "with null pointers", flush=True)
            call(name, *(argument(each, real) for each in parameters))
    print("done")


main()
