"""Settings, the history of locks, and what AVA is made of."""

import json
from functools import partial
from importlib import metadata

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from ava_engine.assets import asset
from ava_engine.devices.autostart import start_at_login, starts_at_login
from ava_engine.runtime.models.catalog import CUSTOM_BACKGROUND
from ava_engine.runtime.models.changes import use_background
from ava_engine.runtime.records import LockEvent
from ava_engine.runtime.workspace import Access
from avagui.guard import Guard
from avagui.shell import Shell
from avagui.views.lock_test import ask_to_test_lock
from avagui.views.models import ModelList, change_models
from avagui.widgets.dialogs import Sheet
from avagui.widgets.kit import button, check, choice, fill, label, named, offer, table
from avagui.widgets.layout import card, column, form, narrow, row, scrolling
from avagui.widgets.microphones import MicrophoneChoice
from avagui.widgets.pin import NewPin
from avagui.words import duration, moment, preset_names, tr


def _measured(preset: str) -> QWidget:
    figures = json.loads(asset("models", "presets.json").read_text(encoding="utf-8"))[preset]
    text = tr(
        "Hides in {median_seconds_to_hide:.1f} s\n"
        "{covers_per_hour:.1f} false covers\n{false_locks_per_hour:.1f} false locks"
    )
    return label(text.format(**figures), centred=True)


def _how(event: LockEvent) -> str:
    return tr("The system's lock") if event.action == "System lock" else tr("AVA's lock screen")


class SettingsPage(QWidget):
    def __init__(self, shell: Shell, guard: Guard) -> None:
        super().__init__()
        self._shell, self._guard = shell, guard
        self._presets = {
            name: button(text, partial(shell.change_settings, preset=name)) for name, text in preset_names().items()
        }
        for one in self._presets.values():
            one.setCheckable(True)
        self._lock_state = label(role="muted")
        silences = {
            "0": tr("Never"),
            **{str(60 * n): tr("After {minutes} minutes").format(minutes=n) for n in (2, 5, 15, 30)},
        }
        self._silence = choice(
            tr("Lock on silence"), silences, lambda text: shell.change_settings(silence_limit_s=int(text))
        )
        self._silences = silences
        self._curtain_only = button(
            tr("Use AVA's lock"), lambda: shell.change_settings(os_lock=False, lock_chosen=True)
        )
        self._pin = button("", self._set_pin)
        self._login = check(
            tr("Start AVA when I log in"),
            lambda wanted: shell.change(tr("Change settings"), lambda _: start_at_login(wanted)),
        )
        self._microphone = MicrophoneChoice(
            lambda: shell.settings.microphone, lambda name: shell.change_settings(microphone=name)
        )
        self._themes = {"system": tr("Follow the system"), "light": tr("Light"), "dark": tr("Dark")}
        self._theme = choice(tr("Appearance"), self._themes, self._change_theme)
        self._background = choice(tr("Background model"), {}, self._change_background)
        locking = row(
            button(tr("Test lock"), lambda: ask_to_test_lock(shell)),
            self._curtain_only,
            button(tr("Lock history"), self._history),
            self._pin,
            None,
        )
        limits = tr(
            "AVA does not stop recordings or clones of your voice, an intruder who stays silent, "
            "or someone who ends its process."
        )
        cards = (
            card(
                label(tr("How readily it locks"), "heading"),
                row(*(column(one, _measured(name), None) for name, one in self._presets.items())),
                label(
                    tr(
                        "The usual time to hide the screen from a stranger, and mistakes in an hour of your speech. "
                        "Measured with the built-in model, after a check-in, on 31 voices that it was not tuned on."
                    ),
                    "muted",
                ),
                form({tr("Lock on silence"): self._silence}),
            ),
            card(label(tr("The lock"), "heading"), self._lock_state, locking),
            card(
                label(tr("This device"), "heading"),
                form({tr("Microphone"): self._microphone, tr("Appearance"): self._theme}),
                self._login,
            ),
            card(label(tr("Models"), "heading"), ModelList(shell), form({tr("Background model"): self._background})),
            card(
                label(f"AVA {metadata.version('ava')}", "heading"),
                label(limits, "muted"),
                row(button(tr("About and licences"), self._about), None),
            ),
        )
        self.setLayout(scrolling(column(narrow(*cards, widest=760), None)))
        shell.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        settings = self._shell.settings
        for name, one in self._presets.items():
            one.setChecked(name == settings.preset)
        limit = str(settings.silence_limit_s)
        offer(
            self._silence,
            {limit: duration(settings.silence_limit_s), **self._silences}
            if limit not in self._silences
            else self._silences,
            limit,
        )
        offer(self._theme, self._themes, settings.theme)
        backgrounds = {"default": tr("AVA's own"), "paper": tr("As in the paper (4 kHz)")}
        offer(
            self._background,
            backgrounds
            | ({"custom": tr("Trained on your audio")} if self._shell.workspace.home.has(CUSTOM_BACKGROUND) else {}),
            settings.background,
        )
        if settings.os_lock:
            lock = tr("AVA uses the system's own lock. If that is ever not confirmed, AVA's lock screen stands in.")
        elif settings.tries_system_lock:
            lock = tr("AVA tries the system's own lock, and otherwise shows its lock screen. A test tells which works.")
        else:
            lock = tr(
                "AVA's lock screen stays until the PIN is given. The system's own lock is stronger, "
                "and takes over once a test confirms it."
            )
        self._lock_state.setText(lock)
        self._curtain_only.setHidden(not settings.tries_system_lock)
        self._pin.setText(tr("Change the PIN") if self._shell.workspace.has_pin else tr("Set the PIN"))
        self._login.setChecked(starts_at_login())
        self._microphone.show_current()

    def _change_background(self, name: str) -> None:
        change_models(self._shell, use_background, name)

    def _change_theme(self, name: str) -> None:
        self._shell.run(lambda: self._shell.workspace.change_theme(name), lambda _: self._shell.refresh())

    def _set_pin(self) -> None:
        def choose(access: Access) -> None:
            sheet = Sheet(self, self._pin.text())
            new_pin = NewPin(access.set_pin)
            new_pin.finished.connect(self._shell.refresh)
            new_pin.finished.connect(sheet.accept)
            sheet.present(new_pin)

        self._shell.with_store(lambda: self._shell.with_access(self._pin.text(), choose, always_ask=True))

    def _history(self) -> None:
        def show(events: tuple[LockEvent, ...]) -> None:
            listed = table(tr("Lock history"), (tr("When"), tr("Why"), tr("How")))
            listed.setMinimumSize(500, 300)
            fill(listed, [(moment(one.at), tr(one.reason), _how(one)) for one in events])
            listed.resizeRowsToContents()
            Sheet(self, tr("Lock history")).present(
                listed if events else label(tr("AVA has not locked yet.")), dismiss=tr("Close")
            )

        workspace = self._shell.workspace
        self._shell.run(lambda: workspace.lock_history() if workspace.exists else (), show)

    def _about(self) -> None:
        texts = [path.read_text(encoding="utf-8") for path in sorted(asset("licences").glob("*.txt"))]
        notices = named(QPlainTextEdit("\n\n".join(texts), readOnly=True), tr("Licences"))
        notices.setMinimumSize(500, 360)
        Sheet(self, tr("About and licences")).present(notices, dismiss=tr("Close"))
