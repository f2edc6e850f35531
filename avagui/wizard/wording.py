"""What the wizard calls each kind of take, and how it asks for one."""

from dataclasses import dataclass

from avagui.words import tr


@dataclass(frozen=True)
class Wording:
    name: str
    """One word, for the row of steps."""
    title: str
    purpose: str
    requests: tuple[str, ...] = ()
    """What is shown, take by take, where there is no text to read. The last one serves for any further takes."""

    def request(self, number: int) -> str:
        return self.requests[min(number, len(self.requests) - 1)] if self.requests else ""


def wording_of(kind: str) -> Wording:
    return {
        "reading": Wording(
            tr("Passage"),
            tr("Read this aloud"),
            tr("The Rainbow passage teaches AVA your everyday voice."),
        ),
        "free": Wording(
            tr("Talk"),
            tr("Talk freely"),
            tr("This teaches AVA your everyday voice. About ten seconds at a time, in any language."),
            (
                tr("What have you done so far today?"),
                tr("Describe a meal that you like."),
                tr("Talk about a place that you would like to visit."),
                tr("Talk about anything else that comes to mind."),
            ),
        ),
        "phrase": Wording(
            tr("Pass-phrase"),
            tr("Choose a pass-phrase"),
            tr("With it, AVA can check your words as well as your voice."),
            (
                tr("Think of four to eight words, in any language, and say them."),
                tr("Say your pass-phrase again."),
                tr("And once more."),
            ),
        ),
        "digits": Wording(
            tr("Digits"),
            tr("Say the digits, one by one"),
            tr("AVA asks for random digits at a check-in. Use any language, and pause after each."),
        ),
        "lively": Wording(
            tr("Lively"),
            tr("Now say it with feeling"),
            tr("Be as loud and excited as you ever get, so that AVA knows you then too."),
            (
                tr("Tell a friend some wonderful news."),
                tr("Now complain about something, and mean it."),
            ),
        ),
    }[kind]
