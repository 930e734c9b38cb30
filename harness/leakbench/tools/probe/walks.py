# SPDX-License-Identifier: MIT
"""The walks that identify each prefetcher, laid out so that no other kind can pass for it."""

from dataclasses import dataclass
from itertools import accumulate

LINE_BYTES = 64
PAGE_BYTES = 4096


@dataclass(frozen=True)
class Walk:
    """Loads in a flushed page, and the lines to time afterwards, as offsets in bytes."""

    loads: tuple[int, ...]
    targets: tuple[int, ...]  # which the prefetcher fetches
    controls: tuple[int, ...]  # which it leaves, but one that might pass for it would fetch
    one_instruction: bool = False
    lesson: tuple[int, ...] = ()  # loads made beforehand in other pages

    def mirrored(self) -> "Walk":
        """The same downwards. Aligned pairs and regions of lines stay together."""

        def mirror(offsets: tuple[int, ...]) -> tuple[int, ...]:
            return tuple(PAGE_BYTES - LINE_BYTES - offset for offset in offsets)

        lines = mirror(self.loads), mirror(self.targets), mirror(self.controls)
        return Walk(*lines, self.one_instruction, mirror(self.lesson))


def _lines(*lines: int) -> tuple[int, ...]:
    return tuple(line * LINE_BYTES for line in lines)


# The target is in a half of the page that no load touches, out of reach of a replayed region.
# A streamer that got there would have fetched the control on its way.
_STRIDE = Walk(_lines(4, 9, 14, 19, 24, 29), _lines(34), _lines(33), one_instruction=True)

# No two steps in a row are equal, and no instruction loads twice, so there is no stride. The last
# load is from line 30: the target is neither next to it nor paired with a line that is. Nor may
# that load alone fetch it, as it would with a next-line prefetcher that goes several lines ahead.
_STREAM = (
    Walk(_lines(*accumulate([1, 2] * 6 + [1], initial=11)), _lines(32), _lines(6)),
    Walk(_lines(30), (), _lines(32)),
)

# One line gives a streamer no direction. It is odd, so the target is outside its aligned pair.
_NEXT_LINE = Walk(tuple(range(21 * LINE_BYTES, 22 * LINE_BYTES, 16)), _lines(22), _lines(25))

# Both ways within the pair, which a next-line prefetcher does not go, and neither way out of it.
_ADJACENT = Walk(_lines(21), _lines(20), _lines(22))

# One load has to bring back a line of the lesson. The target of each lesson is the control of the
# other, so a prefetcher that fetches a fixed shape fails.
_SMS = (
    Walk(_lines(17), _lines(28), _lines(22), True, lesson=_lines(17, 28, 20, 25)),
    Walk(_lines(17), _lines(22), _lines(28), True, lesson=_lines(17, 30, 22, 27)),
)

WALKS: dict[str, tuple[Walk, ...]] = {
    "stride-up": (_STRIDE,),
    "stride-down": (_STRIDE.mirrored(),),
    "next-line": (_NEXT_LINE,),
    "adjacent-line": (_ADJACENT, _ADJACENT.mirrored()),
    "stream-up": _STREAM,
    "stream-down": tuple(walk.mirrored() for walk in _STREAM),
    "sms": _SMS,
}
