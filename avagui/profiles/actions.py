"""The changes to a profile that ask a question first."""

from functools import partial
from pathlib import Path

from ava_engine.names import LONGEST_NAME, folder_name
from ava_engine.runtime.people import erasure, roles, transfer
from ava_engine.runtime.records import SHORTEST_PASSWORD, Profile
from ava_engine.runtime.workspace import Access
from avagui.shell import Shell
from avagui.widgets.dialogs import ask, choose_path
from avagui.widgets.kit import field
from avagui.words import tr


def rename(shell: Shell, profile: Profile) -> None:
    def save(name: str) -> None:
        shell.change(tr("Rename a profile"), lambda access: roles.rename(access, profile, name))

    name = field(tr("Name"))
    name.setMaxLength(LONGEST_NAME)
    name.setText(profile.name)
    name.selectAll()
    ask(shell.window, tr("Rename"), "", tr("Rename"), save, name)


def make_owner(shell: Shell, profile: Profile) -> None:
    def save() -> None:
        shell.change(tr("Change the owner"), lambda access: roles.make_owner(access, profile))

    former = shell.owner
    text = tr("AVA will protect this device for {name}.").format(name=profile.name)
    if former and not former.trusted:
        text += " " + tr("{name}'s voice will then lock it, unless you trust it.").format(name=former.name)
    ask(shell.window, tr("Make {name} the owner?").format(name=profile.name), text, tr("Change the owner"), save)


def export_profile(shell: Shell, profile: Profile) -> None:
    title = tr("Export a profile")

    def write(path: Path, password: str) -> None:
        shell.change(
            title,
            lambda access: transfer.export_profile(access, profile, path, password, overwrite=True),
            lambda: shell.notice.emit(tr("Exported to {path}.").format(path=path)),
        )

    def choose_file(password: str, again: str) -> None:
        if password == again and len(password) >= SHORTEST_PASSWORD:
            file_name = folder_name(profile.name) + transfer.SUFFIX
            choose_path(shell.window, title, lambda path: write(path, password), save_as=file_name)
        else:
            ask_for_password(tr("The two entries must be the same, and at least 8 characters long."))

    def ask_for_password(advice: str) -> None:
        password = field(tr("Password"), secret=True)
        again = field(tr("Password again"), secret=True)
        ask(shell.window, title, advice, tr("Export"), choose_file, password, again)

    ask_for_password(tr("The file is encrypted under this password, of 8 characters or more."))


def import_profile(shell: Shell) -> None:
    title = tr("Import a profile")

    def read(path: Path, password: str) -> None:
        shell.change_slowly(title, lambda access, progress: transfer.import_profile(access, path, password, progress))

    def ask_for_password(path: Path) -> None:
        entry = field(tr("Password"), secret=True)
        ask(shell.window, title, tr("Enter the file's password."), tr("Import"), partial(read, path), entry)

    def chosen(path: Path) -> None:
        shell.with_store(lambda: ask_for_password(path))

    choose_path(shell.window, title, chosen, kinds=f"AVA (*{transfer.SUFFIX})")


def erase(shell: Shell, profile_id: str, question: str) -> None:
    def work(access: Access) -> None:
        for note in erasure.erase(access, profile_id):
            shell.notice.emit(tr(note))

    def confirmed() -> None:
        shell.change(tr("Erase a profile"), work)

    text = tr(
        "This erases their recordings, their voiceprints and their pass-phrase, and removes a participant "
        "of the same name from every recorded session. It cannot be undone."
    )
    if shell.settings.protecting and shell.owner and shell.owner.id == profile_id:
        text += " " + tr("Protection will stop.")
    ask(shell.window, question, text, tr("Erase"), confirmed, role="danger")
