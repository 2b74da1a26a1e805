"""The service that ocean.f90 calls: Budyko's balance of sunlight, ice, radiation and wind."""

import numpy as np
from dunlin.call import Axis, Distributed, Part, Reduce, one, receives, serve
from mpi4py import MPI

FREEZING = -2.0


class Atmosphere:
    def _bands(self, shape: tuple[int, ...], rank: int, servers: int) -> Part:
        """The wind mixes each circle of latitude, so a server needs whole circles."""
        longitudes, latitudes = shape
        return Part(Axis.whole(longitudes), Axis.even(latitudes, rank, servers), order="F")

    @receives(celsius=_bands)
    def warm(
        self, celsius: Distributed[np.float64], dt: float
    ) -> tuple[Distributed[np.float64], Reduce[int]]:
        """Gives the warming of each cell, and the number of cells that are ice."""
        sea, band = celsius.data, celsius.part.axes[1]
        sine = 2 * (band.indices + 0.5) / band.total - 1
        is_ice = sea < FREEZING
        sunlight = (420 - 240 * sine**2) * np.where(is_ice, 0.4, 0.7)
        watts = sunlight - (204 + 2.2 * sea) + 3.8 * (sea.mean(axis=0) - sea)
        return Distributed(dt * watts / 10, celsius.part), one(int(is_ice.sum()))


if __name__ == "__main__":
    own = MPI.Intracomm(MPI.COMM_WORLD.Split(1))
    serve(own.Create_intercomm(0, MPI.COMM_WORLD, 0), Atmosphere())
