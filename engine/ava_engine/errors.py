"""Failures that a user can act on. Each message is one sentence that names the cause."""


class AvaError(Exception):
    exit_status = 2


class BadInput(AvaError):
    """Bad usage, or a file that cannot be read."""


class Refused(AvaError):
    """The input was understood and turned down: too little speech, a wrong voice, a wrong secret."""

    exit_status = 1


class OtherVoice(Refused):
    """The speech does not sound like the person whose profile it would change."""


class PasswordNeeded(Refused):
    """The store is sealed under a password, or would have to be, and none was given."""


class DeviceError(AvaError):
    """The microphone or the speakers cannot be used."""


class Cancelled(AvaError):
    exit_status = 1

    def __init__(self) -> None:
        super().__init__("Cancelled; nothing was changed.")
