"""The interfaces suit the compiler's options, and misuse gets a message."""

from compiling import MPIFORT, SOURCES, FortranTest, needs


@needs(MPIFORT, "gfortran")
class Compiler(FortranTest):
    def test_the_programs_draw_no_warning(self):
        strict = ["-fsyntax-only", "-Wall", "-Wextra", "-Wno-unused-dummy-argument", "-Werror"]
        self.command(MPIFORT, *strict, SOURCES / "checks.f90", *sorted(SOURCES.glob("*.f90")))

    def test_other_manglings_find_their_sentinels(self):
        for flag in ("-fno-underscoring", "-fsecond-underscore"):
            with self.subTest(flag):
                self.passes("include_file.f", flags=[flag])

    def test_a_fixed_address_program_names_predefined_callbacks(self):
        self.passes("callbacks.f90", flags=["-fno-pie", "-no-pie"])

    def test_the_modules_check_arguments(self):
        for module in ("mpi", "mpi_f08"):
            (self.here / "wrong.f90").write_text(f"use {module}\ncall MPI_Barrier(1.5, i)\nend\n")
            self.assertIn("barrier", self.command(MPIFORT, "-c", "wrong.f90", status=1).stderr.lower())

    def test_the_include_file_suits_free_form_and_a_strict_compiler(self):
        (self.here / "free.f90").write_text("implicit none\ninclude 'mpif.h'\nend\n")
        self.command(MPIFORT, "-std=f95", "-Wall", "-Werror", "free.f90")

    def test_too_many_different_callbacks_are_named(self):
        lines = ["use mpi", "call MPI_Init(i)"]
        lines[1:1] = [f"external f{n}" for n in range(257)]
        lines += [f"call MPI_Op_create(f{n}, .true., j, i)" for n in range(257)]
        lines += ["end", *(f"subroutine f{n}\nend" for n in range(257))]
        (self.here / "many.f90").write_text("\n".join(lines))
        self.command(MPIFORT, "many.f90")
        self.assertIn("at most 256 different Fortran procedures", self.command("./a.out", status=1).stderr)
