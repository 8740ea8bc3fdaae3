"""The user's hours, as their answers show them."""

from collections.abc import Sequence

from msgspec.structs import replace

from adapters.project.plans.simulation import UserHours
from runtime import DAY, HOUR

ANSWERS_NEEDED = 12
DAYS_NEEDED = 2
SHORTEST_NIGHT = 6  # hours


def hours_shown(answers: Sequence[tuple[int, int]], user: UserHours) -> UserHours | None:
    """All but the longest stretch of the day with no answer. None if too few show it."""
    times = [answered for _, answered in answers]
    if len(times) < ANSWERS_NEEDED or times[-1] - times[0] < DAYS_NEEDED * DAY:
        return None
    offset = round((user.start_hour or 0) * HOUR)
    seen = sorted({(time + offset) % DAY // HOUR for time in times})
    last, first = max(zip(seen, [*seen[1:], seen[0] + 24], strict=True), key=lambda h: h[1] - h[0])
    if first - last - 1 < SHORTEST_NIGHT:
        return replace(user, from_hour=0, to_hour=24)
    return replace(user, from_hour=first % 24, to_hour=last + 1)


def time_present(user: UserHours, since: int, until: int) -> int:
    """How much of that time lies in their hours."""
    late = 0 if user.start_hour is None else round((user.start_hour - user.from_hour) * HOUR)

    def present_before(time: int) -> int:
        days, into_day = divmod(time + late, DAY)
        return days * user.hours * HOUR + min(into_day, user.hours * HOUR)

    return present_before(until) - present_before(since)
