# SPDX-License-Identifier: MIT
"""Settling the Debian packages of a set of builds before the first of them starts."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from leakbench.build import known_good, root
from leakbench.build.recipe import Recipe
from leakbench.errors import LeakbenchError, notice


def provide(recipes: Iterable[Recipe]) -> None:
    """Install and fetch all that they take from Debian. A failure is left to the build it stops."""
    every = list({each.id: each for recipe in recipes for each in recipe.closure()}.values())
    if not every:
        return
    try:
        root.require([])
        _check(every)
    except root.Misfit as misfit:
        _fall_back(every, misfit)
    except LeakbenchError:
        return  # there is no mirror to reach
    # Together, because a later installation could upgrade what an earlier build has used.
    with suppress(LeakbenchError):
        root.require(name for recipe in every for name in recipe.packages)
    for recipe in every:
        with suppress(LeakbenchError):
            recipe.resolve()


def build(recipes: Sequence[Recipe]) -> None:
    """For a command that runs outside the workflow."""
    if not all(recipe.built for recipe in recipes):
        provide(recipes)
    for recipe in recipes:
        if not recipe.built:
            notice(f"building {recipe.name}, once")
        recipe.ensure()


def _check(recipes: Iterable[Recipe]) -> None:
    for recipe in recipes:
        if recipe.check and not recipe.built:
            recipe.check.ensure()


def _fall_back(recipes: Sequence[Recipe], misfit: root.Misfit) -> None:
    if root.fallback() or root.is_this_system():
        return
    snapshot = known_good.snapshot()
    notice(f"Debian's current packages do not fit ({misfit}); trying the snapshot {snapshot}")
    try:
        with root.falling_back(str(misfit)):
            _check(recipes)
    except LeakbenchError as error:
        notice(f"that snapshot does not serve either ({error}); name one in {known_good.VARIABLE}")
    else:
        notice(f"from now on, builds use the snapshot {snapshot}")
