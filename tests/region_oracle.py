"""A slow region counter that shares no method with the real one: strict rational inequalities.

A polytope is a list of affine forms that must all be positive. Fourier-Motzkin elimination decides
whether any point satisfies them.
"""

import itertools
from fractions import Fraction


def is_feasible(forms):
    """Return whether some point makes all `forms` positive."""
    if not forms or len(forms[0]) == 1:
        return all(form[0] > 0 for form in forms)
    increasing, decreasing = [f for f in forms if f[0] > 0], [f for f in forms if f[0] < 0]
    reduced = {form[1:] for form in forms if form[0] == 0}
    for f, g in itertools.product(increasing, decreasing):
        reduced.add(tuple(a / f[0] - b / g[0] for a, b in zip(f[1:], g[1:], strict=True)))
    return is_feasible(list(reduced))


def negate_form(form):
    """Return the form with the opposite sign."""
    return tuple(-coefficient for coefficient in form)


def apply_layer(weight, bias, inputs, size):
    """Return the form of each unit, given the forms `inputs` with `size` coefficients each."""
    forms = [
        [sum(Fraction(w) * h[j] for w, h in zip(row, inputs, strict=True)) for j in range(size)]
        for row in weight
    ]
    return [(*form[:-1], form[-1] + Fraction(b)) for form, b in zip(forms, bias, strict=True)]


def restrict_form(form, plane):
    """Return `form` restricted to `plane`, or None if it is zero on the whole plane."""
    j = next(j for j, coefficient in enumerate(plane) if coefficient)
    restricted = tuple(c - form[j] / plane[j] * p for c, p in zip(form, plane, strict=True))
    return restricted if any(restricted) else None


def share_facet(first, second):
    """Return whether two polytopes share a facet."""
    for plane in (form for form in first if any(form[:-1])):
        restricted = [restrict_form(form, plane) for form in first + second]
        if is_feasible([form for form in restricted if form]):
            return True
    return False


def count_regions(weights, biases, domain):
    """Return the numbers of activation regions and of linear regions."""
    dimension = len(weights[0][0])
    size = dimension + 1
    axes = [tuple(Fraction(i == j) for j in range(size)) for i in range(dimension)]
    faces, zero = [], (Fraction(0),) * size
    for axis, (low, high) in zip(axes, domain or (), strict=False):
        faces += [(*axis[:-1], -Fraction(low)), (*negate_form(axis[:-1]), Fraction(high))]
    polytopes = [(faces, axes)]
    for weight, bias in zip(weights[:-1], biases[:-1], strict=True):
        next_polytopes = []
        for forms, inputs in polytopes:
            fragments = [(forms, [])]
            for z in apply_layer(weight, bias, inputs, size):
                sides = [([z], z), ([negate_form(z)], zero)] if any(z) else [([], zero)]
                fragments = [
                    (constraints + new_constraints, [*outputs, output])
                    for constraints, outputs in fragments
                    for new_constraints, output in sides
                    if is_feasible(constraints + new_constraints)
                ]
            next_polytopes += fragments
        polytopes = next_polytopes
    maps = [apply_layer(weights[-1], biases[-1], inputs, size) for _, inputs in polytopes]
    labels = list(range(len(polytopes)))
    for i, j in itertools.combinations(range(len(polytopes)), 2):
        if (
            labels[i] != labels[j]
            and maps[i] == maps[j]
            and share_facet(polytopes[i][0], polytopes[j][0])
        ):
            labels = [labels[i] if label == labels[j] else label for label in labels]
    return len(polytopes), len(set(labels))
