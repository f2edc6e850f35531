"""The Dock, by the signals that Qt's QCocoaApplicationDelegate sends. This has not run on macOS."""

from types import SimpleNamespace

from PySide6.QtCore import Qt

from avagui.dock import on_dock_click

ACTIVE = Qt.ApplicationState.ApplicationActive
INACTIVE = Qt.ApplicationState.ApplicationInactive


def test_a_click_on_the_dock_counts_and_merely_coming_forward_does_not():
    slots = []
    clicks = []
    changed = SimpleNamespace(connect=slots.append)
    application = SimpleNamespace(applicationState=lambda: INACTIVE, applicationStateChanged=changed)
    on_dock_click(application, lambda: clicks.append("click"))
    for state in (ACTIVE, INACTIVE, ACTIVE, INACTIVE):  # As when the curtain shows and goes.
        slots[0](state)
    assert not clicks
    for state in (ACTIVE, ACTIVE):  # applicationDidBecomeActive, then applicationShouldHandleReopen.
        slots[0](state)
    assert clicks == ["click"]
