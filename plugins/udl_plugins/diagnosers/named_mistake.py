"""Diagnoses one of the exercise's named mistakes."""

from udl_grader import Diagnosis, Evidence, StaticText
from udl_plugins.diagnosers.messages import create_diagnosis


def diagnose_named_mistake(evidence: Evidence) -> Diagnosis | None:
    """Diagnose the mistake that the answer behaves exactly like, or that a check proved."""
    mistakes = [mistake for mistake in evidence.exercise.mistakes if mistake.__doc__]
    mistake = next(filter(evidence.behaves_like, mistakes), None)
    if not mistake and (wrong := evidence.wrong):
        if wrong.why:
            return create_diagnosis(
                wrong.mistake, wrong.why, contains_values=not isinstance(wrong.why, StaticText)
            )
        mistake = next((m for m in mistakes if m.__name__ == wrong.mistake), None)
    if not mistake:
        return None
    text = " ".join(str(mistake.__doc__).split())
    return create_diagnosis(mistake.__name__, text, equation=evidence.exercise.equation)
