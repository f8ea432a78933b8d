"""What the results of the analyses share."""

from typing import NoReturn


class Report:
    """Prints as the command's report. `ok` is true where the command would exit with 0."""

    ok: bool
    report: str

    def __str__(self) -> str:
        return self.report

    def __bool__(self) -> NoReturn:
        raise TypeError(f"this {type(self).__name__} is neither true nor false: test its .ok")
