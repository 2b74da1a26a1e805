"""Writes the Fortran interfaces, the C functions behind them, and the names that each ABI gives to those."""
