/* Poisson's equation on a small square grid, solved $STEPS times by conjugate gradients. */
#include <petscdmda.h>
#include <petscksp.h>

enum { SIDE = 16 };

static PetscErrorCode assemble(DM grid, Mat matrix)
{
    DMDALocalInfo mine;
    PetscCall(DMDAGetLocalInfo(grid, &mine));
    for (PetscInt j = mine.ys; j < mine.ys + mine.ym; j++) {
        for (PetscInt i = mine.xs; i < mine.xs + mine.xm; i++) {
            MatStencil points[] = {{0, j, i}, {0, j, i - 1}, {0, j, i + 1}, {0, j - 1, i}, {0, j + 1, i}};
            PetscScalar weights[] = {4, -1, -1, -1, -1};
            PetscCall(MatSetValuesStencil(matrix, 1, points, 5, points, weights, INSERT_VALUES));
        }
    }
    PetscCall(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
    return MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY);
}

int main(int argc, char **argv)
{
    DM grid;
    Mat matrix;
    Vec load, solution;
    KSP solver;
    PC preconditioner;
    PetscReal norm;

    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(DMDACreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_GHOSTED, DM_BOUNDARY_GHOSTED, DMDA_STENCIL_STAR,
                           SIDE, SIDE, PETSC_DECIDE, PETSC_DECIDE, 1, 1, NULL, NULL, &grid));
    PetscCall(DMSetUp(grid));
    PetscCall(DMCreateMatrix(grid, &matrix));
    PetscCall(assemble(grid, matrix));
    PetscCall(MatCreateVecs(matrix, &solution, &load));
    PetscCall(VecSet(load, 1));

    PetscCall(KSPCreate(PETSC_COMM_WORLD, &solver));
    PetscCall(KSPSetOperators(solver, matrix, matrix));
    PetscCall(KSPSetType(solver, KSPCG));
    PetscCall(KSPGetPC(solver, &preconditioner));
    PetscCall(PCSetType(preconditioner, PCJACOBI));
    PetscCall(KSPSetTolerances(solver, 1e-10, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
    for (long solves = strtol(getenv("STEPS"), NULL, 10); solves > 0; solves--)
        PetscCall(KSPSolve(solver, load, solution));

    PetscCall(VecNorm(solution, NORM_2, &norm));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "answer %.12g\n", norm));
    return PetscFinalize();
}
