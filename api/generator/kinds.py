"""The kinds of parameter: their C types, and what is checked. README.md describes each."""

from dataclasses import dataclass
from enum import Enum, auto


class Family(Enum):
    """Kinds of one family are translated for the engine in the same way."""

    VALUE = auto()
    HANDLE = auto()
    POINTER = auto()
    ADDRESS = auto()
    CALLBACK = auto()


@dataclass(frozen=True)
class Kind:
    family: Family
    c_type: str
    large_type: str = ""  # the C type in the _c form, if that differs
    engine_type: str = ""  # the type that the engine gets, if that differs
    valid: str = ""  # a C condition on the engine value, which is written {}
    fault: str = ""  # what is reported when it does not hold: one of abi/standard/fault.h
    narrowing: str = ""  # how an out-value that is too large for the C type is treated
    stem: str = ""  # of a handle: the X of MPI_X_NULL and MPI_X_toint


def _value(c_type: str = "int", valid: str = "", fault: str = "") -> Kind:
    return Kind(Family.VALUE, c_type, valid=valid, fault=fault)


def _wide(c_type: str, large_type: str, fault: str = "", narrowing: str = "error") -> Kind:
    return Kind(Family.VALUE, c_type, large_type, "dn_count", "{} >= 0" if fault else "", fault, narrowing)


def _handle(stem: str, engine: str, valid: str = "", fault: str = "") -> Kind:
    return Kind(Family.HANDLE, f"MPI_{stem}", "", f"dn_{engine} *", valid, fault, stem=engine)


def callback(name: str, *, has_large_form: bool) -> Kind:
    return Kind(Family.CALLBACK, f"MPI_{name} *", f"MPI_{name}_c *" if has_large_form else "", "dn_callback")


KINDS = {
    "int": _value(),
    "enum": _value(),
    "keyval": _value(),
    "errorcode": _value(),
    "logical": _value(),
    "bool": Kind(Family.VALUE, "int", engine_type="bool"),
    "double": _value("double"),
    "fint": _value("MPI_Fint"),
    "length": _value("int", "{} >= 0", "NEGATIVE"),
    "number": _value("int", "{} >= 0", "NEGATIVE_COUNT"),
    "count": _wide("int", "MPI_Count", "NEGATIVE_COUNT", narrowing="undefined"),
    "size": _wide("int", "MPI_Count", "NEGATIVE"),
    "stride": _wide("int", "MPI_Count"),
    "displacement": _wide("int", "MPI_Aint"),
    "extent": _wide("MPI_Aint", "MPI_Count"),
    "aint": _value("MPI_Aint"),
    "offset": _value("MPI_Offset"),
    "large": _value("MPI_Count"),
    "large_count": _value("MPI_Count", "{} >= 0", "NEGATIVE_COUNT"),
    "rank": _value(),
    "dest": _value("int", "is_dest({}, peers)", "NOT_A_PEER"),
    "source": _value("int", "is_source({}, peers)", "NOT_A_PEER"),
    "root": _value("int", "is_root({}, comm)", "NOT_A_ROOT"),
    "tag": _value("int", "{} >= 0", "NEGATIVE_TAG"),
    "any_tag": _value("int", "is_receive_tag({})", "NEGATIVE_TAG"),
    "range": _value(),
    "comm": _handle("Comm", "comm"),
    "intracomm": _handle("Comm", "comm", "!dn_comm_is_inter({})", "NOT_INTRA"),
    "intercomm": _handle("Comm", "comm", "dn_comm_is_inter({})", "NOT_INTER"),
    "type": _handle("Datatype", "type"),
    "committed": _handle("Datatype", "type", "is_committed({})", "NOT_COMMITTED"),
    "errhandler": _handle("Errhandler", "errhandler"),
    "file": _handle("File", "file"),
    "group": _handle("Group", "group"),
    "info": _handle("Info", "info"),
    "message": _handle("Message", "message"),
    "op": _handle("Op", "op"),
    "request": _handle("Request", "request"),
    "session": _handle("Session", "session"),
    "win": _handle("Win", "window"),
    "address": Kind(Family.ADDRESS, "void *"),
    "pointer": Kind(Family.POINTER, "void *"),
    "string": Kind(Family.POINTER, "char *", fault="NULL_POINTER"),
    "status": Kind(Family.POINTER, "MPI_Status *", fault="NULL_POINTER"),
    "f_status": Kind(Family.POINTER, "MPI_Fint *", fault="NULL_POINTER"),
    "f08_status": Kind(Family.POINTER, "MPI_F08_status *", fault="NULL_POINTER"),
    "argc": _value("int *"),
    "argv": _value("char ***"),
    "strings": _value("char **"),
    "string_lists": _value("char ***"),
    "enumeration": _value("MPI_T_enum"),
    "cvar_handle": _value("MPI_T_cvar_handle"),
    "pvar_handle": _value("MPI_T_pvar_handle"),
    "pvar_session": _value("MPI_T_pvar_session"),
    "event_registration": _value("MPI_T_event_registration"),
    "event_instance": _value("MPI_T_event_instance"),
    "cb_safety": _value("MPI_T_cb_safety"),
    "source_order": _value("MPI_T_source_order"),
}

# An address and the parameters that follow it, which the engine gets as one value. [] marks an array.
BUNDLES = {
    "buffer": ("count", "committed"),
    "blocks": ("count[]", "displacement[]", "committed"),
    "typed_blocks": ("count[]", "displacement[]", "type[]"),
    "neighbor_blocks": ("count[]", "aint[]", "type[]"),
}

HANDLE_TYPES = sorted({kind.c_type for kind in KINDS.values() if kind.family is Family.HANDLE})
