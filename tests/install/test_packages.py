"""The archive and the .deb, made from the build under test, work without it and beside other MPIs."""

import gzip
import io
import shutil
import subprocess
import tarfile
import tempfile
import unittest
import zipfile
from pathlib import Path

from commands import BUILD, SANITIZED, SOURCE, CommandTest
from launching import PATIENCE

TUNED = "DUNLIN_TUNE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()
WORK = Path(tempfile.mkdtemp()).resolve()
PREFIX = WORK / "my mpi"
EXAMPLES = PREFIX / "share/doc/dunlin/examples"


def setUpModule():
    unittest.addModuleCleanup(shutil.rmtree, WORK)
    if SANITIZED:
        raise unittest.SkipTest("a sanitized build is not packaged")
    subprocess.run([SOURCE / "packaging/package.sh", BUILD, WORK], check=True, timeout=PATIENCE)
    (archive,) = WORK.glob("dunlin-*.tar.gz")
    subprocess.run(["tar", "--extract", "--file", archive, "--directory", WORK], check=True)
    (folder,) = (path for path in WORK.iterdir() if path.is_dir())
    folder.rename(PREFIX)


def contents(name, data):
    """Yields a file's name and bytes, or those of what is packed in it."""
    if data.startswith(b"PK\3\4"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield from ((f"{name}/{member}", archive.read(member)) for member in archive.namelist())
    else:
        yield name, gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


class PackageTest(CommandTest):
    def check_demo(self, prefix, mpicc, mpiexec):
        self.output(mpicc, prefix / "share/doc/dunlin/examples/heat.c")
        self.assertIn("match the serial run", self.output(mpiexec, "-n", "4", "./a.out", "heat.png", "40"))
        self.assertIn(f"{prefix}/lib/libdunlin.so", self.output("ldd", "a.out"))


class Archive(PackageTest):
    def test_it_runs_the_demo(self):
        self.check_demo(PREFIX, PREFIX / "bin/mpicc", PREFIX / "bin/mpiexec")

    @unittest.skipUnless((BUILD / "bin/mpifort").exists(), "install gfortran")
    def test_it_runs_fortran(self):
        self.output(PREFIX / "bin/mpifort", EXAMPLES / "halo.f90")
        self.output(PREFIX / "bin/mpiexec", "-n", "2", "./a.out")
        self.assertIn(f"{PREFIX}/lib/libmpifort_abi.so.1", self.output("ldd", "a.out"))

    @unittest.skipUnless((BUILD / "bin/mpifort").exists(), "install gfortran")
    @unittest.skipUnless(Path("/usr/lib/python3/dist-packages/mpi4py").exists(), "install python3-mpi4py")
    def test_it_couples_fortran_to_python(self):
        self.output(PREFIX / "bin/mpifort", EXAMPLES / "coupled/ocean.f90", "-ldunlin_call_fortran")
        service = ["/usr/bin/python3", "-B", EXAMPLES / "coupled/atmosphere.py"]
        self.assertIn(
            "step 120", self.output(PREFIX / "bin/mpiexec", "-n", "2", "./a.out", ":", "-n", "1", *service)
        )

    @unittest.skipUnless((BUILD / "bin/mpijava").exists(), "install default-jdk-headless")
    def test_it_runs_java(self):
        self.output(PREFIX / "bin/mpijavac", "-d", ".", EXAMPLES / "java/Pi.java")
        report = self.output(PREFIX / "bin/mpiexec", "-n", "2", PREFIX / "bin/mpijava", "Pi")
        self.assertIn("2 ranks make pi 3.14159", report)

    @unittest.skipUnless(shutil.which("NPmpich2"), "install netpipe-mpich2")
    def test_it_redirects_other_mpis(self):
        for command in ("mpiexec", "dunlin-run"):
            libraries = self.output(PREFIX / "bin" / command, "ldd", shutil.which("NPmpich2"))
            self.assertIn(f"{PREFIX}/lib/dunlin/mpich/libmpich.so.12", libraries)

    def test_it_has_every_command_library_and_nuget_package(self):
        for pattern in ("bin/*", "lib/**/*.so*", "share/java/*", "packages/*.nupkg"):
            for path in BUILD.glob(pattern):
                self.assertTrue((PREFIX / path.relative_to(BUILD)).exists(), path)

    @unittest.skipUnless(TUNED, "only a tuned build hides its place")
    def test_nothing_names_the_place_of_the_build(self):
        places = [f"{SOURCE}/{folder}/".encode() for folder in ("src", "launcher", "call", "bindings")]
        places.append(f"{BUILD}/".encode())
        files = [path for path in PREFIX.rglob("*") if path.is_file() and path.suffix != ".md"]
        parts = (part for path in files for part in contents(str(path), path.read_bytes()))
        self.assertEqual([name for name, data in parts if any(place in data for place in places)], [])


@unittest.skipUnless(shutil.which("dpkg"), "only systems with dpkg get a .deb")
class DebianPackage(PackageTest):
    """dpkg and update-alternatives work on an empty root of the test's own."""

    def setUp(self):
        super().setUp()
        (self.package,) = WORK.glob("dunlin_*.deb")
        self.root = self.here / "root"
        for folder in ("usr/bin", "etc/alternatives", "var/lib/dpkg/alternatives", "var/log"):
            (self.root / folder).mkdir(parents=True)

    def dpkg(self, *words):
        force = "--force-script-chrootless,not-root,depends,bad-path,unsafe-io"
        self.output("dpkg", f"--root={self.root}", "--log=/dev/null", force, *words)

    def alternatives(self, *words):
        self.output("update-alternatives", "--root", self.root, *words)

    def chosen(self, name):
        return (self.root / "etc/alternatives" / name).readlink().name

    def test_every_file_has_a_name_of_its_own(self):
        packed = subprocess.check_output(["dpkg-deb", "--fsys-tarfile", self.package])
        with tarfile.open(fileobj=io.BytesIO(packed)) as files:
            self.assertEqual(
                [file.name for file in files if not file.isdir() and "dunlin" not in file.name], []
            )
            self.assertEqual({file.uid for file in files}, {0})
        self.assertRegex(self.output("dpkg-deb", "--field", self.package, "Depends"), r"^libc6 \(>= 2\.\d+\)")

    def test_alone_it_gets_the_usual_names_and_leaves_nothing_behind(self):
        self.dpkg("--install", self.package)
        self.assertEqual([self.chosen("mpi"), self.chosen("mpirun")], ["mpicc.dunlin", "mpirun.dunlin"])
        for name in ("mpicxx", "mpiexec"):
            self.assertEqual(self.chosen(name), f"{name}.dunlin")
            self.assertEqual(self.chosen(f"{name}.1.gz"), f"{name}.dunlin.1.gz")
        commands = self.root / "usr/bin"
        self.check_demo(self.root / "usr/lib/dunlin", commands / "mpicc.dunlin", commands / "mpiexec.dunlin")
        self.dpkg("--remove", "dunlin")
        self.assertEqual([*self.root.glob("usr/*/*"), *self.root.glob("etc/*/*")], [])

    def test_another_mpi_keeps_the_usual_names_until_the_administrator_chooses(self):
        for group, name in (("mpi", "mpicc"), ("mpirun", "mpirun")):
            (self.root / f"usr/bin/{name}.mpich").touch()
            self.alternatives("--install", f"/usr/bin/{name}", group, f"/usr/bin/{name}.mpich", "40")
        self.dpkg("--install", self.package)
        self.assertEqual([self.chosen("mpi"), self.chosen("mpirun")], ["mpicc.mpich", "mpirun.mpich"])
        self.alternatives("--set", "mpirun", "/usr/bin/mpirun.dunlin")
        self.dpkg("--install", self.package)
        self.assertEqual(self.chosen("mpiexec"), "mpiexec.dunlin")
        self.dpkg("--remove", "dunlin")
        self.assertEqual(self.chosen("mpirun"), "mpirun.mpich")
