"""The parameters and variables of other launchers are obeyed, or refused, or change nothing."""

from launching import LOCAL_SHELL, MPIEXEC
from pretended_hosts import WHERE, HostsTest

SHOW = ["sh", "-c", 'echo "${A-no} ${B-no} ${C-no}"']


class Parameters(HostsTest):
    def test_a_list_of_variables(self):
        words = ["-genvnone", "-x", "C=x", "--mca", "mca_base_env_list", "A=1 2;B;C=list", *SHOW]
        self.assertEqual(self.lines(*words, variables={"B": "3"}), ["1 2 3 x"])
        variables = {"OMPI_MCA_mca_base_env_list": "A=1;2,B=3", "OMPI_MCA_mca_base_env_list_delimiter": ","}
        self.assertEqual(self.lines("-H", "a", *SHOW, variables=variables), ["1;2 3 no"])

    def test_hosts(self):
        (self.here / "hosts").write_text("a\nb\n")
        (self.here / "ranks").write_text("rank 0=c slot=0\n")
        by_node = {"OMPI_MCA_rmaps_base_mapping_policy": "node"}
        for words, variables, expected in (
            ("-H a:2,b:2 --mca rmaps_base_mapping_policy node", {}, "a b a b"),
            ("-H a:2,b:2 --prtemca rmaps_default_ranking_policy node", {}, "a b a b"),
            ("--rankfile ranks", by_node, "c"),
            ("-H a:2,b:2", by_node, "a b a b"),
            ("-H a:2,b:2 --map-by slot", by_node, "a a b b"),
            ("-H a:2,b:2 --mca rmaps_base_mapping_policy slot", by_node, "a a b b"),
            (
                "",
                {"OMPI_MCA_orte_default_hostfile": "hosts", "OMPI_MCA_orte_set_default_slots": "2"},
                "a a b b",
            ),
            ("", {"HYDRA_HOST_FILE": "hosts", "I_MPI_HYDRA_HOST_FILE": "hosts"}, "a b"),
            ("-H c", {"HYDRA_HOST_FILE": "hosts"}, "c"),
            ("-H a,b -genv I_MPI_PERHOST 2", {}, "a a b b"),
            ("-H a,b --map-by ppr:1:node", {"I_MPI_PERHOST": "2"}, "a b"),
            (f"-n 1 {MPIEXEC}", {"HYDRA_HOST_FILE": "hosts"}, "a"),
        ):
            with self.subTest(words, **variables):
                self.assertEqual(self.hosts_of(*words.split(), *WHERE, variables=variables), expected)

    def test_processors(self):
        for words, variables, expected in (
            ("--mca hwloc_base_binding_policy none", {}, "- -"),
            ("--bind-to core --mca hwloc_base_binding_policy none", {}, "0-1 2-3"),
            ("--map-by slot:PE=2", {"OMPI_MCA_hwloc_base_binding_policy": "none"}, "0-3 4-7"),
            ("", {"PRTE_MCA_hwloc_default_binding_policy": "l3cache"}, "0-3 4-7"),
            ("", {"HYDRA_BINDING": "core", "HYDRA_MAPPING": "socket"}, "0-1 8-9"),
            ("", {"I_MPI_PIN_DOMAIN": "omp", "OMP_NUM_THREADS": "4"}, "0-3 8-11"),
            ("-genv I_MPI_PIN_DOMAIN core", {}, "0-1 2-3"),
            ("", {"I_MPI_PIN": "off", "I_MPI_PIN_DOMAIN": "core", "I_MPI_PIN_ORDER": "scatter"}, "- -"),
        ):
            with self.subTest(words, **variables):
                self.assertEqual(self.bindings(f"-n 2 {words}", **variables), expected)

    def test_output(self):
        self.assertEqual(self.lines("--mca", "orte_tag_output", "1", "echo", "a"), ["[0] a"])
        self.assertEqual(self.lines("--mca", "orte_tag_output", "false", "echo", "a"), ["a"])

    def test_the_remote_shell_and_its_arguments(self):
        shell = self.script("shell", f'echo "$1 $2" > words; shift 2; exec {LOCAL_SHELL} "$@"')
        words = [
            "-mca",
            "plm_rsh_agent",
            f"{shell} : rsh",
            "-mca",
            "plm_rsh_args",
            "-p 2222",
            "-H",
            "a",
            *WHERE,
        ]
        self.assertEqual(self.hosts_of(*words), "a")
        self.assertEqual((self.here / "words").read_text(), "-p 2222\n")

    def test_what_sites_export_does_no_harm(self):
        variables = {
            "OMPI_MCA_plm": "isolated",
            "OMPI_MCA_plm_rsh_agent": "false",
            "OMPI_MCA_rmaps_base_oversubscribe": "yes",
            "OMPI_MCA_rmaps_base_verbose": "5",
            "OMPI_MCA_orte_timestamp_output": "0",
            "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
            "HYDRA_LAUNCHER_EXTRA_ARGS": "--external-launcher",
            "I_MPI_HYDRA_BOOTSTRAP": "lsf",
            "I_MPI_PIN_DOMAIN": "auto",
        }
        words = ["-n", "2", "--mca", "btl", "^openib", "printenv", "OMPI_MCA_btl"]
        self.assertEqual(self.lines(*words, variables=variables), ["^openib"] * 2)

    def test_the_rest_is_refused_by_name(self):
        for name in ("orte_output_filename", "orte_timestamp_output", "rmaps_dist_device", "orte_fork_agent"):
            self.check_refused(f"--mca {name} 1", name)
        for name, value in (
            ("OMPI_MCA_rmaps_base_mapping_policy", "dist"),
            ("OMPI_MCA_orte_abort_on_non_zero_status", "0"),
            ("HYDRA_BINDING", "user:0,1"),
            ("HYDRA_HOST_FILE", "absent"),
            ("HYDRA_MEMBIND", "nexttouch"),
            ("I_MPI_PIN_DOMAIN", "[1,2]"),
            ("I_MPI_PIN_PROCESSOR_LIST", "1,0"),
        ):
            self.check_refused("", name, **{name: value})
