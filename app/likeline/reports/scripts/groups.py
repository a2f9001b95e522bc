"""The part of a script that gives each group its own parameters."""

from likeline.reports.scripts.writer import Writer
from likeline.stats.curves.grouped import GroupLayout


def by_point(out: Writer, layout: GroupLayout) -> list[str]:
    """Return, for each of a formula's parameters, the code that picks its value in each point's group."""
    found = []
    for column, (places, held) in enumerate(
        zip(layout.places.T.tolist(), layout.held.T.tolist(), strict=True)
    ):
        if column in layout.shared:
            found.append(out.item("p", places[0]))
        elif min(places) >= 0:
            found.append(f"np.take(p, {places[0]} + group)" if out.python else f"p[{places[0] + 1} + group]")
        else:
            each = ", ".join(
                out.item("p", at) if at >= 0 else repr(v) for at, v in zip(places, held, strict=True)
            )
            found.append(f"np.array([{each}])[group]" if out.python else f"c({each})[1 + group]")
    return found


def grouped_terms(layout: GroupLayout, terms: list[str]) -> tuple[list[str], list[tuple[float, str]]]:
    """Return a linear curve's column for each free parameter, and each held value with its column."""
    free, held = dict[int, str](), []
    for column, term in enumerate(terms):
        for group, place in enumerate(layout.places[:, column].tolist()):
            own = term if column in layout.shared else f"(group == {group}) * {term}"
            if place >= 0:
                free[place] = own
            else:
                held.append((float(layout.held[group, column]), own))
    return list(free.values()), held
