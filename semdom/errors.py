"""The errors that a user can act on."""

from semdom.secrecy import without_secrets


class SemdomError(Exception):
    """Bad input or a missing resource. The commands print it as one line."""

    def __str__(self) -> str:
        return without_secrets(super().__str__())


class VictimUnavailable(SemdomError):
    """The victim cannot answer any row, so the run stops instead of recording errors."""


def first_line(error: BaseException) -> str:
    """Any error in a form that is safe to show and to store."""
    lines = without_secrets(str(error)).strip().splitlines()
    return f"{type(error).__name__}: {lines[0]}" if lines else type(error).__name__
