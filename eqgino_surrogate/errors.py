"""The errors that reach users. Each message says what is wrong and what to do next."""


class InputError(ValueError):
    """A file, value or model that cannot be used as given."""


class OutOfRangeError(InputError):
    """A valid question that lies outside what the model was trained to answer."""


class SolverError(RuntimeError):
    """The real solver is missing, failed, or did not converge."""
