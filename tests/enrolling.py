"""Walks through the wizard with the synthetic voices."""

from ava_engine.assets import prompts
from avagui.wizard.speaking import SpeakingStep
from driver import find, give_pin, hand_over, press, see, shows, type_into, until, visible
from samples import clip, digits, seconds

LINE_STARTS_S = {"ljspeech": (0, 10.0, 16.9, 23.5, 30.8, 39.5), "john": (0, 10.8, 17.7, 26.5, 33.3, 42.1)}
"""The synthetic voices' enrollment clips hold the first five lines of the Rainbow passage."""


def spoken(voice, prompt):
    """What a synthetic voice says to a prompt. It has no lively speech, so other sentences stand in for that."""
    if prompt.kind == "digits":
        return digits(voice, prompt.text)
    if prompt.kind == "phrase":
        return clip(voice, "phrase")
    if prompt.kind == "reading":
        line = prompts("rainbow").index(prompt.text) % 5
        return seconds(clip(voice, "enroll"), *LINE_STARTS_S[voice][line : line + 2])
    start_s = 6 * prompts("lively").index(prompt.text) if prompt.text else 0
    return seconds(clip(voice, "talk"), start_s, start_s + (5.5 if prompt.text else 10))


def consent(name):
    type_into("Your name", name)
    press("I agree")
    press("Continue")


def pass_the_microphone_check(voice="ljspeech", say=hand_over):
    see("Microphone check")
    say(clip(voice, "other-phrase"))
    return until(lambda: visible(SpeakingStep), what="the first prompt")[0]


def say_takes(step, voice="ljspeech", *, up_to=None, say=hand_over):
    """Says each prompt from the one shown until the place `up_to`, or the end."""
    for place in range(step.place, len(step.script) if up_to is None else up_to):
        say(spoken(voice, step.script[place]))
        until(lambda place=place: not visible(SpeakingStep) or step.place > place, what=f"take {place} to be accepted")


def choose_a_pin():
    see("Choose a PIN")
    give_pin()
    give_pin()
    press("I have written it down")


def enroll_by_hand(name):
    """The first enrollment, cut short after the passage, from the welcome screen to the last page."""
    press("Enroll my voice")
    consent(name)
    say_takes(pass_the_microphone_check(), up_to=5)
    press("Finish early")
    choose_a_pin()
    until(lambda: shows("Try it out") and find("Continue"), within_s=90)
    press("Continue")
    see("all set")
