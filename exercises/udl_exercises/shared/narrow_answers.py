"""Accepts answers that hard-code a size or a value which their notebook never varies."""

from udl_grader import Check, Close, Either, Gradient, Property, declare_kind

FIXED_SIZE_REMARK = (
    "Your function works only for arrays of the notebook's size. "
    "Take the size from the arguments, and it will work for any data."
)


def allow_narrow_answer(
    general_check: Close | Gradient | Property, narrow_check: Check, remark: str = FIXED_SIZE_REMARK
) -> Check:
    """Return `general_check`, extended to pass with `remark` an answer that passes `narrow_check`.

    The cases of `narrow_check` must keep what the notebook fixes, and vary everything else.
    """
    return declare_kind(general_check.kind)(Either(general_check, narrow_check, remark))
