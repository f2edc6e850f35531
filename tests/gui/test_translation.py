import ast
import gettext
from pathlib import Path

import pytest

import avagui
from ava_engine.errors import BadInput
from ava_engine.store.pin import check_form
from ava_engine.store.sealing import Damaged
from avagui.messages import all_messages
from avagui.translation import Translator


@pytest.fixture(scope="module")
def bracket():
    """Translates every extracted message into itself, in brackets."""
    catalogue = gettext.GNUTranslations()
    catalogue._catalog = {message: f"[{message}]" for message in all_messages()}
    catalogue.plural = lambda count: int(count != 1)
    return Translator(catalogue)


def test_the_engines_messages_are_translated_with_their_names_and_numbers(bracket):
    with pytest.raises(BadInput) as refusal:
        check_form("1")
    assert bracket(str(refusal.value)) == "[A PIN is 4 to 12 digits.]"
    damaged = str(Damaged("{0} Locked"))
    assert bracket(f"AVA could not go on listening. {damaged}") == f"[AVA could not go on listening. [{damaged}]]"
    assert bracket("There is already a profile named “Locked”.") == "[There is already a profile named “Locked”.]"
    assert (bracket(""), bracket("Zoë")) == ("", "Zoë")


def test_no_message_of_the_app_is_filled_in_before_it_is_translated():
    for path in Path(avagui.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "tr":
                assert not isinstance(node.args[0], ast.JoinedStr | ast.BinOp), f"{path}:{node.lineno}"
