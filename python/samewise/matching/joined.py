"""The groups that some pairs make."""

from collections.abc import Iterable


class Joined:
    """A group is known by its lowest member. `parents` has each of the others."""

    def __init__(self, pairs: Iterable[tuple[int, ...]]) -> None:
        self.parents: dict[int, int] = {}
        for pair in pairs:
            first, second = sorted(map(self.group, pair))
            if first != second:
                self.parents[second] = first

    def group(self, member: int) -> int:
        while (parent := self.parents.get(member, member)) != member:
            self.parents[member] = self.parents.get(parent, parent)  # shortens the path for next time
            member = parent
        return member
