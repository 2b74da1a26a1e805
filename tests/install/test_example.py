"""The heat example agrees with its serial run on any grid, and its picture is a valid PNG file."""

import struct
import zlib

from commands import BUILD, SOURCE, CommandTest


class Heat(CommandTest):
    def chunks(self, picture):
        self.assertEqual(picture[:8], b"\x89PNG\r\n\x1a\n")
        offset = 8
        while offset < len(picture):
            end = offset + 8 + int.from_bytes(picture[offset : offset + 4], "big")
            self.assertEqual(picture[end : end + 4], zlib.crc32(picture[offset + 4 : end]).to_bytes(4, "big"))
            yield picture[offset + 4 : offset + 8], picture[offset + 8 : end]
            offset = end + 4

    def test_every_grid_draws_the_same_picture(self):
        self.output(BUILD / "bin/mpicc", "-O1", "-Wall", "-Wextra", "-Werror", SOURCE / "examples/heat.c")
        pictures = set()
        for ranks in ("1", "4", "7"):
            report = self.output(BUILD / "bin/mpiexec", "-n", ranks, "./a.out", f"{ranks}.png", "40")
            self.assertIn("match the serial run", report)
            pictures.add((self.here / f"{ranks}.png").read_bytes())
        self.assertEqual(len(pictures), 1)

        chunks = dict(self.chunks(pictures.pop()))
        self.assertEqual(list(chunks), [b"IHDR", b"PLTE", b"IDAT", b"IEND"])
        width, height = struct.unpack_from(">II", chunks[b"IHDR"])
        rows = zlib.decompress(chunks[b"IDAT"])
        self.assertEqual(len(rows), height * (width + 1))
        self.assertGreater(len(set(rows)), 100, "heat has spread, so there are many shades")
