"""Users' text, made safe to show."""


def printable(value: object) -> str:
    """The value as text, with control characters escaped so that a label cannot drive the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(value))
