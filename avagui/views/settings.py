"""Settings, the history of locks, and what AVA is made of."""

import json
from functools import partial
from importlib import metadata

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from ava_engine.assets import asset
from ava_engine.devices.autostart import start_at_login, starts_at_login
from ava_engine.devices.screen_lock import lock_screen, system_lockers
from ava_engine.runtime.models.catalog import CUSTOM_BACKGROUND
from ava_engine.runtime.models.changes import use_background
from ava_engine.runtime.records import LockEvent
from ava_engine.runtime.workspace import Access
from avagui.guard import Guard
from avagui.shell import Shell
from avagui.views.models import ModelList, change_models
from avagui.widgets.dialogs import Sheet, ask
from avagui.widgets.kit import button, check, choice, fill, label, named, offer, table
from avagui.widgets.layout import card, column, form, narrow, row, scrolling
from avagui.widgets.microphones import MicrophoneChoice
from avagui.widgets.pin import NewPin
from avagui.words import moment, preset_names, tr


def _measured(preset: str) -> QWidget:
    figures = json.loads(asset("models", "presets.json").read_text(encoding="utf-8"))[preset]["checked_in"]
    text = tr("Locks in {median_seconds_to_lock:.1f} s\n{false_locks_per_hour:.1f} false locks an hour")
    return label(text.format(**figures), centred=True)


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
        self._curtain_only = button(tr("Use the curtain"), lambda: shell.change_settings(os_lock=False))
        self._login = check(
            tr("Start AVA when I log in"),
            lambda wanted: shell.change(tr("Change settings"), lambda _: start_at_login(wanted)),
        )
        self._microphone = MicrophoneChoice(
            lambda: shell.settings.microphone, lambda name: shell.change_settings(microphone=name)
        )
        self._themes = {"system": tr("Follow the system"), "light": tr("Light"), "dark": tr("Dark")}
        self._theme = choice(tr("Appearance"), self._themes, lambda name: shell.change_settings(theme=name))
        self._background = choice(tr("Background model"), {}, self._change_background)
        locking = row(
            button(tr("Test lock"), self._test_lock),
            self._curtain_only,
            button(tr("Lock history"), self._history),
            button(tr("Set the PIN"), self._set_pin),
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
                        "For each hour of speech, after a check-in. "
                        "Measured on the voices that the presets were set on; other voices had more false locks."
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
            {limit: f"{limit} s", **self._silences} if limit not in self._silences else self._silences,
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
        curtain = tr(
            "A curtain covers the screen until the PIN is given. The system's own lock is stronger, "
            "and takes over once a test confirms it."
        )
        self._lock_state.setText(
            tr("AVA uses the system's own lock, and its curtain if that is not confirmed.")
            if settings.os_lock
            else curtain
        )
        self._curtain_only.setHidden(not settings.os_lock)
        self._login.setChecked(starts_at_login())
        self._microphone.show_current()

    def _change_background(self, name: str) -> None:
        change_models(self._shell, use_background, name)

    def _test_lock(self) -> None:
        def test(access: Access) -> None:
            access.change_settings(os_lock=lock_screen(system_lockers()) is not None)

        def report() -> None:
            confirmed = tr("The system's lock was confirmed. AVA will use it.")
            self._shell.notice.emit(
                confirmed
                if self._shell.settings.os_lock
                else tr("The lock was not confirmed, so AVA will use its curtain.")
            )

        text = tr("This locks the device now. You will need your system password to get back in.")
        ask(self, tr("Test lock"), text, tr("Lock now"), lambda: self._shell.change(tr("Test lock"), test, report))

    def _set_pin(self) -> None:
        def choose(access: Access) -> None:
            sheet, new_pin = Sheet(self, tr("Set the PIN")), NewPin(access.set_pin)
            new_pin.finished.connect(sheet.accept)
            sheet.present(new_pin)

        self._shell.with_store(lambda: self._shell.with_access(tr("Enter the present PIN"), choose, always_ask=True))

    def _history(self) -> None:
        def show(events: tuple[LockEvent, ...]) -> None:
            listed = table(tr("Lock history"), (tr("When"), tr("Why"), tr("How")))
            listed.setMinimumSize(520, 300)
            fill(listed, [(moment(one.at), tr(one.reason), tr(one.action)) for one in events])
            listed.resizeRowsToContents()
            Sheet(self, tr("Lock history")).present(
                listed if events else label(tr("AVA has not locked yet.")), dismiss=tr("Close")
            )

        workspace = self._shell.workspace
        self._shell.run(lambda: workspace.lock_history() if workspace.exists else (), show)

    def _about(self) -> None:
        texts = [path.read_text(encoding="utf-8") for path in sorted(asset("licences").glob("*.txt"))]
        notices = named(QPlainTextEdit("\n\n".join(texts), readOnly=True), tr("Licences"))
        notices.setMinimumSize(520, 360)
        Sheet(self, tr("About and licences")).present(notices, dismiss=tr("Close"))
