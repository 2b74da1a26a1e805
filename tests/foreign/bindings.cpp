// Uses the parts of a vendor's C++ bindings that reach into its library. It is compiled with the vendor's
// mpicxx.
#include <mpi.h>

#include <cstdio>

static void multiply(const void *in, void *inout, int count, const MPI::Datatype &type)
{
    for (int i = 0; i < count && type == MPI::INT; i++)
        static_cast<int *>(inout)[i] *= static_cast<const int *>(in)[i];
}

#ifdef MPICH
static int copy(const MPI::Comm &comm, int, void *state, void *, void *result, bool &keep)
{
    *static_cast<void **>(result) = state;
    keep = comm == MPI::COMM_WORLD;
    return MPI::SUCCESS;
}

static int erase(MPI::Comm &, int, void *value, void *)
{
    std::printf("erased %s\n", static_cast<char *>(value));
    return MPI::SUCCESS;
}

static void handle(MPI::Comm &comm, int *code, ...)
{
    std::printf("handled %d\n", comm == MPI::COMM_WORLD && *code == MPI::ERR_ROOT);
}

static void call_back()
{
    static char original[] = "original", copied[] = "copy";
    MPI::COMM_WORLD.Set_attr(MPI::Comm::Create_keyval(copy, erase, copied), original);
    MPI::COMM_WORLD.Dup().Free();
    MPI::COMM_WORLD.Set_errhandler(MPI::Comm::Create_errhandler(handle));
    MPI_Bcast(nullptr, 0, MPI_INT, 9, MPI_COMM_WORLD);
}
#else
static void call_back()
{
}
#endif

int main()
{
    MPI::Init();
    MPI::Op product;
    product.Init(multiply, true);
    int factor = MPI::COMM_WORLD.Get_rank() + 2, result = 0;
    MPI::COMM_WORLD.Allreduce(&factor, &result, 1, MPI::INT, product);
    product.Free();
    std::printf("product %d\n", result);

    call_back();
    MPI::COMM_WORLD.Set_errhandler(MPI::ERRORS_THROW_EXCEPTIONS);
    try {
        MPI::COMM_WORLD.Bcast(&result, 1, MPI::INT, 9);
    } catch (MPI::Exception &error) {
        std::printf("caught %d\n", error.Get_error_class() == MPI::ERR_ROOT);
    }
    MPI::Finalize();
}
