"""Exact counting of the regions of a ReLU network. The package depends only on NumPy.

Each layer cuts the polytopes that the previous layers produced. Signs are decided in floating
point under a proven error bound. A polytope with an uncertain sign is cut again in integers.
"""

from udl_grader.regions.budget import TooManyRegions
from udl_grader.regions.counting import Regions, count
from udl_grader.regions.pieces import Piece

__all__ = ["Piece", "Regions", "TooManyRegions", "count"]
