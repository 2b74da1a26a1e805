# labels: call
"""The example of two coupled programs gives what one serial loop gives, whatever the numbers of ranks."""

import math
from pathlib import Path

from launching import BUILD, LaunchTest

SOURCES = Path(__file__).resolve().parents[2] / "examples/coupled"


def serial_output():
    heat = [1.2] * 10 + [0.2] * 230
    fuel = [1.0] * 240
    output = ""
    for step in range(1, 401):
        padded = [heat[0], *heat, heat[-1]]
        heat = [here + 0.4 * (padded[i] - 2 * here + padded[i + 2]) for i, here in enumerate(heat)]
        for i in range(240):
            left = fuel[i] * math.exp(-50 * math.exp(-4 / heat[i]))
            heat[i] += fuel[i] - left
            fuel[i] = left
        if step % 100 == 0:
            output += f"step {step}: {sum(left < 0.5 for left in fuel)} of 240 cells have burnt\n"
    return output


class Example(LaunchTest):
    def compile(self, name):
        self.command(BUILD / "bin/mpicc", SOURCES / f"{name}.c", "-ldunlin_call", "-lm", "-o", name)
        return f"./{name}"

    def test_the_flame_is_that_of_a_serial_loop(self):
        transport, chemistry = self.compile("transport"), self.compile("chemistry")
        expected = serial_output()
        for clients, servers in ("6", "4"), ("1", "7"):
            with self.subTest(clients=clients, servers=servers):
                result = self.launch("-n", clients, transport, ":", "-n", servers, chemistry)
                self.assertEqual(result.stdout, expected)
