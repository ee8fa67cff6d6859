"""The exceptions raised for invalid input."""


class InputError(ValueError):
    """Invalid input. The message names the argument, class or column, the cause and the remedy."""


class SingularError(InputError):
    """A fitted covariance is singular, and shrinkage would make it positive definite.

    Attributes
    ----------
    cause : str
        A sentence that says why the covariance is singular.
    remedy : str
        A sentence that says what to change. The message is `cause` followed by `remedy`.
    """

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause, self.remedy = cause, remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}"
