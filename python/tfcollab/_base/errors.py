class InputError(ValueError):
    """The data or an option cannot be used. The message says what to change."""


class NotFiniteError(InputError):
    """The core met a NaN or an infinity. Its row and column are the arguments."""
