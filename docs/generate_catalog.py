"""Writes catalog.md from the exercises: python docs/generate_catalog.py"""

import itertools
from pathlib import Path

from udl_exercises.handouts import HANDOUTS
from udl_grader import select_exercises

PAGE = Path(__file__).with_name("catalog.md")


def generate_lines():
    book = [exercise for exercise in select_exercises("all") if exercise.worksheet.plugin == "book"]
    yield "# The exercises\n"
    yield f"There are {len(book)}. Worksheets with numbers are the book's notebooks, and those with"
    yield "names are ours. `udl-grade show ID` gives a task in full."
    yield "`python docs/generate_catalog.py` writes this page."
    for chapter, group in itertools.groupby(book, lambda exercise: exercise.worksheet.chapter):
        worksheets = {exercise.worksheet.id: exercise.worksheet for exercise in group}
        yield f"\n## Chapter {chapter[2:]}\n\n| Exercise | Task | Equation |\n|---|---|---|"
        for exercise in (
            exercise for worksheet in worksheets.values() for exercise in worksheet.exercises
        ):
            title = exercise.title.replace("|", "\\|").replace("*", "\\*")
            requirements = "".join(f" (needs {package})" for package in exercise.requires)
            yield f"| `{exercise.id}` | {title}{requirements} | {exercise.equation} |"
        not_graded = {
            id: worksheet.not_graded for id, worksheet in worksheets.items() if worksheet.not_graded
        }
        not_graded |= {
            handout.worksheet: f"It {handout.note}"
            for handout in HANDOUTS
            if handout.note and f"ch{handout.worksheet}".startswith(f"{chapter}.")
        }
        if not_graded:
            yield "\nNot graded:\n"
        yield from (f"- {id}: {description}" for id, description in sorted(not_graded.items()))


def render_page():
    return "\n".join(generate_lines()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render_page(), encoding="utf-8")
