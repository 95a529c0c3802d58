"""The one error that bad input raises."""


class InvalidInput(ValueError):
    """A variable or file can't be understood. The text names it, and quotes no secret."""

    def __init__(self, message: str, fix: str = "Correct it, and run again.") -> None:
        super().__init__(message)
        self.fix = fix
