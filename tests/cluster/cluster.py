"""A cluster made of namespaces: a login host with two switches, and hosts n1, n2, ... that each run sshd.

Every host has its own network, name, processes and accounts, and no route to
anything outside. It ends when the process that made it does.
"""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from launching import BUILD, MPIEXEC, PATIENCE, LaunchTest, eventually

TRAFFIC = str(BUILD / "tests/cluster/programs/traffic")
NAMESPACES = ["--net", "--uts", "--mount", "--pid"]
NETWORKS = {"eth0": "10.77.0", "fast0": "10.78.0"}
os.environ["PATH"] += ":/usr/sbin:/sbin"
for name in ("FI_PROVIDER", "FI_TCP_IFACE", "DUNLIN_REMOTE_SHELL", "SSH_AUTH_SOCK"):
    os.environ.pop(name, None)


def require(packages, *commands):
    if not all(map(shutil.which, commands)):
        raise unittest.SkipTest(f"install {packages}")


class Host:
    def __init__(self, name, folder):
        self.name = name
        script = f"""
            hostname {name}; ip link set lo up
            mount -t tmpfs -o mode=755 tmpfs /run; mkdir /run/sshd
            for file in passwd hosts nsswitch.conf; do mount --bind {folder}/$file /etc/$file; done
            echo up; exec env --ignore-signal=CHLD cat"""
        self.holder = subprocess.Popen(
            ["unshare", *NAMESPACES, "--mount-proc", "--kill-child", "sh", "-ec", script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        if self.holder.stdout.readline() != b"up\n":
            raise RuntimeError(f"cannot make host {name}")
        self.init = int(subprocess.check_output(["pgrep", "--parent", str(self.holder.pid)]))
        self.enter = ["nsenter", f"--target={self.init}", *NAMESPACES, "--wd=."]

    def run(self, script):
        return subprocess.run(
            [*self.enter, "sh", "-ec", script],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
            check=True,
            timeout=PATIENCE,
        ).stdout

    def processes(self):
        """The names of those that run."""
        listing = subprocess.run(
            ["pgrep", "--list-name", "--ns", str(self.init), "--nslist", "pid", "--runstates", "R,S,D,T", ""],
            capture_output=True,
            text=True,
        )
        return {line.split(maxsplit=1)[1] for line in listing.stdout.splitlines()}

    def received(self, interface):
        return json.loads(self.run(f"ip -json -stats link show {interface}"))[0]["stats64"]["rx"]["bytes"]

    def close(self):
        """The kernel kills all of the host's processes."""
        self.holder.stdin.close()
        self.holder.stdout.close()
        self.holder.wait(PATIENCE)


class Cluster:
    def __init__(self, size):
        require("openssh-server, iproute2 and procps", "sshd", "ssh", "ip", "pgrep", "unshare", "nsenter")
        if os.geteuid() != 0 or subprocess.run(["unshare", *NAMESPACES, "--fork", "true"]).returncode != 0:
            raise unittest.SkipTest("needs root, to make namespaces")
        self.scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self.scratch.name).resolve()
        self.write_files(size)
        self.login = Host("login", self.folder)
        for network, prefix in NETWORKS.items():
            self.login.run(
                f"ip link add {network} up type bridge; ip address add {prefix}.254/24 dev {network}"
            )
        self.hosts = [self.add_host(number) for number in range(1, size + 1)]

    def write_files(self, size):
        keys = self.folder / ".ssh"
        keys.mkdir()
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", keys / "id_ed25519"], check=True)
        names = {254: "login", **{number: f"n{number}" for number in range(1, size + 1)}}
        files = {
            "passwd": f"root:*:0:0::{self.folder}:/bin/bash\nsshd:*:100:65534::/run/sshd:/bin/false\n"
            "nobody:*:65534:65534::/:/bin/false",
            "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files",
            "hosts": "\n".join(
                ["127.0.0.1 localhost", *(f"{NETWORKS['eth0']}.{n} {name}" for n, name in names.items())]
            ),
            ".ssh/known_hosts": "* " + (keys / "id_ed25519.pub").read_text(),
            ".ssh/config": "KexAlgorithms curve25519-sha256",
            "sshd_config": f"HostKey {keys}/id_ed25519\nAuthorizedKeysFile {keys}/id_ed25519.pub\n"
            "StrictModes no\nPermitRootLogin prohibit-password\nPasswordAuthentication no\n"
            "PidFile none\nSetEnv TMPDIR=/run",
        }
        for name, text in files.items():
            (self.folder / name).write_text(text + "\n")

    def add_host(self, number):
        """Its first interface is a container bridge, which has the same address on every host."""
        host = Host(f"n{number}", self.folder)
        host.run("""
            ip link add docker0 up type bridge; ip address add 172.17.0.1/16 dev docker0
            ip link add name guest0 up master docker0 type veth peer name guest1; ip link set guest1 up""")
        for network, prefix in NETWORKS.items():
            port = f"{host.name}-{network}"
            wire = f"ip link add name {port} type veth peer name {network} netns {host.init}"
            subprocess.run(["nsenter", f"--target={self.login.init}", "--net", *wire.split()], check=True)
            self.login.run(f"ip link set {port} up master {network}")
            host.run(f"ip address add {prefix}.{number}/24 dev {network}; ip link set {network} up")
        self.await_links(host)
        address = f"{NETWORKS['eth0']}.{number}"
        host.run(
            f"{shutil.which('sshd')} -f {self.folder}/sshd_config -o ListenAddress={address} -E /run/log"
        )
        eventually(lambda: "listening" in host.run("cat /run/log"), f"sshd does not start on {host.name}")
        return host

    def set_links(self, host, state, networks=NETWORKS):
        """Plugs or unplugs a host's cables at the switch: `state` is "up" or "down"."""
        self.login.run("; ".join(f"ip link set {host.name}-{network} {state}" for network in networks))
        if state == "up":
            self.await_links(host, networks)

    def await_links(self, host, networks=NETWORKS):
        """The kernel acts on a plugged cable later, when it finds the time."""

        def are_up(owner, names):
            links = json.loads(owner.run("ip -json link show"))
            return {link["ifname"] for link in links if link["operstate"] == "UP"} >= set(names)

        ports = [f"{host.name}-{network}" for network in networks]
        eventually(
            lambda: are_up(host, networks) and are_up(self.login, [*ports, *networks]),
            f"the links of {host.name} do not come up",
        )

    def close(self):
        for host in [*self.hosts, self.login]:
            host.close()
        self.scratch.cleanup()


class ClusterTest(LaunchTest):
    """Runs commands on the login host of a cluster that the class's tests share."""

    @classmethod
    def setUpClass(cls):
        cls.cluster = Cluster(3)
        cls.addClassCleanup(cls.cluster.close)

    def command(self, *words, **keywords):
        return super().command(*self.cluster.login.enter, *words, **keywords)

    def start(self, *words, **keywords):
        return super().start(*self.cluster.login.enter, *words, **keywords)

    def expect_ranks(self, output, hosts, prefix=""):
        hosts = hosts.split()
        expected = [f"{prefix}{rank} of {len(hosts)} on {host}" for rank, host in enumerate(hosts)]
        lines = [line for line in output.splitlines() if line.startswith("child") == bool(prefix)]
        self.assertEqual(sorted(lines), expected)

    def start_traffic(self, *words):
        """Gives a job of two ranks on each host, which runs until the file "stop" exists."""
        job = self.start(MPIEXEC, *words, "--host", "n[1-3]:2", TRAFFIC, "until", "stop")
        self.assertEqual([self.read_line(job) for _ in range(6)], ["running"] * 6)
        return job

    def nothing_is_left(self, hosts=None):
        for host in hosts or [self.cluster.login, *self.cluster.hosts]:
            ours = {"traffic", "rank", "place", "mpiexec", "ssh", "srun"}
            self.eventually(lambda h=host, o=ours: not h.processes() & o, f"a process is left on {host.name}")
