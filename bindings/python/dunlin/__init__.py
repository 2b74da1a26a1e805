"""What Dunlin offers Python beyond MPI itself, which mpi4py provides."""
