"""The third-party packages that the grader treats specially in student code."""

import sys

DISPLAY_PACKAGES = frozenset(
    {"matplotlib", "mpl_toolkits", "seaborn", "plotly", "IPython", "ipywidgets", "google", "tqdm"}
)
"""A worker replaces these with stubs that do nothing."""

PIP_NAMES = {
    **{name: name for name in ("jax", "keras", "networkx", "numba", "numpy", "pandas", "scipy")},
    **{name: name for name in ("sympy", "tensorflow", "torch", "torchvision", "transformers")},
    **{name: name for name in ("einops", "mnist1d", "statsmodels")},
    "cv2": "opencv-python",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "PIL": "pillow",
}
"""The libraries that an answer may use, with their names for pip.

An answer that imports one which is not installed is ungraded.
"""

STATELESS_PACKAGES = DISPLAY_PACKAGES | {
    *("numpy", "scipy", "math", "random", "itertools", "functools", "collections"),
    *("copy", "fractions", "typing", "__future__"),
}
"""Importing these changes nothing that another answer in the same worker could observe."""

NON_STUDENT_PACKAGES = sys.stdlib_module_names | DISPLAY_PACKAGES | {"numpy", "scipy", "torch"}
"""A student's file with one of these names is never imported in place of the package."""
