"""The errors that a user can act on."""


class SemdomError(Exception):
    """Bad input or a missing resource. The commands print it as one line."""


class VictimUnavailable(SemdomError):
    """The victim cannot answer any row, so the run stops instead of recording errors."""


def first_line(error: BaseException) -> str:
    lines = str(error).strip().splitlines()
    return f"{type(error).__name__}: {lines[0]}" if lines else type(error).__name__
