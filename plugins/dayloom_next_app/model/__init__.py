"""A stored model, and how it ranks apps.

The kernels here take the results of those in `features` and never call them, since Numba's cache
would not notice a change in another folder.
"""
