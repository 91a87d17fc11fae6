"""The built-in diagnosers. Each names a cause only if the evidence confirms it.

A false diagnosis is worse than none.
"""

from udl_grader import Diagnosis, Evidence
from udl_plugins.diagnosers import (
    crashes,
    definition,
    distortions,
    localization,
    named_mistake,
    parameters,
    single_edit,
    swaps,
    terms,
)

# Causes that explain the whole result come before those that only locate the error.
DIAGNOSERS = [
    definition.diagnose_misspelled_name,
    definition.diagnose_changed_signature,
    definition.diagnose_missing_return,
    single_edit.diagnose_discarded_result,
    parameters.diagnose_global_for_parameter,
    named_mistake.diagnose_named_mistake,
    parameters.diagnose_overwritten_parameter,
    crashes.diagnose_scalar_code,
    swaps.diagnose_returned_input,
    swaps.diagnose_swapped_results,
    distortions.diagnose_transposition,
    swaps.diagnose_broadcast,
    distortions.diagnose_flipped_sign,
    distortions.diagnose_mean_for_sum,
    distortions.diagnose_integer_truncation,
    distortions.diagnose_constant_factor,
    distortions.diagnose_constant_offset,
    single_edit.diagnose_single_edit,
    swaps.diagnose_swapped_arguments,
    swaps.diagnose_placeholder_part,
    parameters.diagnose_unused_parameter,
    localization.diagnose_first_wrong_step,
    localization.diagnose_wrong_edge,
    terms.diagnose_ignored_values,
    terms.diagnose_unfilled_entries,
    terms.diagnose_wrong_terms,
]


def diagnose_failure(evidence: Evidence) -> Diagnosis | None:
    """Return the diagnosis of the first diagnoser that has one, or None."""
    return next(filter(None, (diagnoser(evidence) for diagnoser in DIAGNOSERS)), None)
