"""How commands fail, and how they read their options."""
import getopt


class PbsError(Exception):
    """A command's exit status is the low byte of the server's error number."""

    def __init__(self, message, number=2):
        super().__init__(message)
        self.number = number

    def report(self, call):
        call.fail(str(self))
        call.status = self.number % 256


def illegal_value():
    return PbsError("Illegal attribute or resource value", 15014)


def options_of(arguments, letters):
    """Gives the options as pairs without their dashes, and the operands."""
    try:
        options, operands = getopt.getopt(arguments, letters)
    except getopt.GetoptError as error:
        raise PbsError(f"invalid option -- '{error.opt}'") from None
    return [(flag[1:], value) for flag, value in options], operands
