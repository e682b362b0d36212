"""All numba code. Kernels release the GIL, and `threads` spreads them over the cores."""
