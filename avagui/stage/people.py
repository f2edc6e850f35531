"""Names and roles for the people on stage."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLayout, QLineEdit, QWidget

from ava_engine.errors import AvaError
from ava_engine.names import LONGEST_NAME
from ava_engine.runtime.stage.cast import Cast, Person, Role
from avagui.stage.style import colour_of, role_name
from avagui.widgets.kit import button, field, label, tell
from avagui.widgets.layout import card, column, narrow, row, scrolling
from avagui.words import tr


class PeopleScreen(QWidget):
    finished = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._cast = Cast()
        self._list = QWidget()
        self._names: dict[Person, QLineEdit] = {}
        self.message = label(role="lead", centred=True)
        self._start = button(tr("Start listening"), self._finish, "primary")
        meanings = tr("A stranger's voice raises the cover. A bystander's does nothing, so a presenter can talk.")
        self._column = column(
            label(tr("Who is on stage"), "huge", centred=True),
            label(meanings, "lead", centred=True),
            self._list,
            self.message,
            row(None, self._start, None),
            spacing=20,
        )
        self.setLayout(scrolling(column(None, narrow(self._column, widest=1400), None)))

    def start(self, cast: Cast, newcomer: Person | None = None) -> None:
        self._cast = cast
        self._refresh()
        if newcomer:
            self._names[newcomer].selectAll()
            self._names[newcomer].setFocus()

    def _refresh(self) -> None:
        self.setFocus()
        self._names = {}
        old = self._list
        self._list = card(*map(self._row, self._cast.people))
        self._column.replaceWidget(old, self._list)
        self._list.setVisible(bool(self._cast.people))
        old.hide()
        old.deleteLater()
        self._start.setEnabled(self._cast.owner is not None)
        tell(self.message, "" if self._cast.owner else tr("Choose an owner, or press E to enroll a volunteer."))

    def _row(self, person: Person) -> QLayout:
        name = field(tr("Name"))
        name.setText(person.name)
        name.setMaxLength(LONGEST_NAME)
        name.setStyleSheet(f"QLineEdit {{ border: 4px solid {colour_of(person).name()}; font-weight: 700; }}")
        name.editingFinished.connect(partial(self._rename, person, name))
        name.returnPressed.connect(self._start.click)
        self._names[person] = name
        roles = []
        for role in Role:
            choose = button(role_name(role), partial(self._set_role, person, role))
            choose.setCheckable(True)
            choose.setChecked(person.role is role)
            roles.append(choose)
        remove = button(tr("Remove"), partial(self._remove, person), "quiet")
        remove.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        return row(name, *roles, remove, grow=name, spacing=6)

    def _rename(self, person: Person, name: QLineEdit) -> bool:
        try:
            self._cast.rename(person, name.text())
        except AvaError as error:
            tell(self.message, tr(str(error)), "bad")
            return False
        return True

    def _keep_names(self) -> bool:
        """A tap on a button does not end the editing of a name on every system."""
        return all(self._rename(person, name) for person, name in self._names.items())

    def _set_role(self, person: Person, role: Role) -> None:
        self._keep_names()
        self._cast.set_role(person, role)
        self._refresh()

    def _remove(self, person: Person) -> None:
        self._keep_names()
        self._cast.remove(person)
        self._refresh()

    def _finish(self) -> None:
        if self._keep_names():
            self.finished.emit()
