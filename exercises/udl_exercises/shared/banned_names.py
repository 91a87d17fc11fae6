"""Names of the libraries and functions that would solve a task for the student."""

FRAMEWORKS = "autograd", "jax", "keras", "tensorflow", "torch"
TRAINERS = *FRAMEWORKS, "sklearn"

CONVOLUTIONS_2D = (
    "cv2",
    "jax",
    "keras",
    "scipy.ndimage",
    "scipy.signal",
    "tensorflow",
    *(f"torch.{name}" for name in ("conv1d", "conv2d", "conv3d", "convolution")),
    *(f"torch.nn.Conv{n}d" for n in (1, 2, 3)),
    *(f"torch.nn.functional.conv{n}d" for n in (1, 2, 3)),
)
CONVOLUTIONS_1D = (
    *CONVOLUTIONS_2D,
    *(f"numpy.{name}" for name in ("convolve", "correlate", "ma.convolve", "ma.correlate")),
    "numpy.polymul",
    "scipy.linalg.convolution_matrix",
)
