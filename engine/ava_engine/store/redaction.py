"""Rewrites a session without one person, or without what can no longer be read."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

import numpy as np

from ava_engine.audio.resample import to_pcm
from ava_engine.evaluation.labels import Spans
from ava_engine.names import name_key, without_name
from ava_engine.store.sealing import Damaged
from ava_engine.store.sessions import Session, Sessions
from ava_engine.store.tape import RECORD_SAMPLES, Tape, TapeWriter
from ava_engine.store.vault import Vault, new_id
from ava_engine.values import RATE_HZ, Flags, Ints

_LATE_MARK_SAMPLES = RATE_HZ
"""A tester presses the key a moment after the speaker has changed."""
_SHORTEST_TELLING_NAME = 3


def _is_whole(store: Sessions, session: Session) -> bool:
    try:
        store.open(session)[1].verify()
    except Damaged:
        return False
    return True


def _rewrite(vault: Vault, session: Session, is_kept: Callable[[Ints], Flags]) -> None:
    """Copies what can be read of the tape, and then commits `session` with the copy."""
    store = Sessions(vault)
    try:
        tape = Tape(vault, session.tape_folder)
    except Damaged:  # No audio is left to keep.
        store.remove_claimed(session.id)
        return
    track = tape.readable_track().copy()
    track[["llr", "threshold"]][~is_kept(track["end"] - RATE_HZ // 2)] = np.nan
    copy = replace(session.cut_to(tape.length_samples), tape=new_id())
    try:
        with closing(TapeWriter(vault, copy.tape_folder)) as writer:
            for record in tape.records_or_none(range(-(-tape.length_samples // RECORD_SAMPLES))):
                samples = np.zeros(RECORD_SAMPLES, np.float32) if record is None else record
                start = writer.length_samples
                end = start + len(samples)
                writer.append(to_pcm(samples * is_kept(np.arange(start, end))), echo=tape.echo(start, end))
            writer.append(b"", track)
            store.save(replace(copy, extent=writer.finish()))
    finally:
        store.settle(session.id)  # Removes whichever tape the record does not name.


def salvage(vault: Vault, session_id: str) -> None:
    """Makes a damaged session whole again: unreadable audio becomes silence, and a lost end is given up."""
    store = Sessions(vault)
    with store.claim(session_id):
        _rewrite(vault, store.current(session_id), lambda samples: np.ones(len(samples), bool))


def _without_mentions(session: Session, pseudonym: str) -> Session:
    """In their own sessions a first or last name alone also stands for them, unless someone else there has it."""
    key = name_key(pseudonym)
    mentions = [key] if session.has(pseudonym) or len(key.encode()) >= _SHORTEST_TELLING_NAME else []
    if session.has(pseudonym):
        taken = {word for name in session.participants if name_key(name) != key for word in name_key(name).split()}
        mentions += [word for word in key.split() if len(word) >= _SHORTEST_TELLING_NAME and word not in taken]
    for mention in mentions:
        session = replace(
            session,
            title=without_name(session.title, mention),
            device=without_name(session.device, mention),
            room=without_name(session.room, mention),
            distance=without_name(session.distance, mention),
        )
    return session


def _silence(vault: Vault, session: Session, pseudonym: str) -> None:
    """Keeps only what is labelled as someone else's: an unlabelled stretch could be this person's voice."""
    key = name_key(pseudonym)
    is_other = {name: name_key(name) != key for name in {label.speaker for label in session.labels}}
    kept = tuple(label for label in session.labels if is_other[label.speaker])
    if not kept:
        Sessions(vault).remove_claimed(session.id)
        return
    others = Spans.of(kept)
    theirs = Spans.of((label for label in session.labels if not is_other[label.speaker]), margin=_LATE_MARK_SAMPLES)
    participants = tuple(name for name in session.participants if name_key(name) != key)
    cleaned = replace(session, participants=participants, labels=kept)
    _rewrite(vault, cleaned, lambda samples: others.hold(samples) & ~theirs.hold(samples))


def is_concerned(session: Session, pseudonym: str) -> bool:
    return session.has(pseudonym) or _without_mentions(session, pseudonym) != session


def redact(vault: Vault, session_id: str, pseudonym: str) -> bool:
    """Removes a person's voice and name. False if the session had lost audio, and was salvaged on the way."""
    store = Sessions(vault)
    with store.claim(session_id):
        session = store.record(session_id)  # Read under the claim, since another erasure may just have changed it.
        if session is None:
            return True
        cleaned = _without_mentions(session, pseudonym)
        if not session.has(pseudonym):
            store.save(cleaned)
            return True
        was_whole = _is_whole(store, session)
        _silence(vault, cleaned, pseudonym)
        return was_whole or store.record(session_id) is None
