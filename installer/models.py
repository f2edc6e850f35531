"""The last step of set-up: gets the recommended models. It asks for no secret, and never stops AVA from starting."""

from ava_cli.terminal import progress_bar, say
from ava_engine.errors import AvaError
from ava_engine.runtime.models import catalog, fetching, networks
from ava_engine.runtime.models.download import HubUnreachable
from ava_engine.runtime.workspace import Workspace
from ava_engine.values import Progress

ANSWER_WITHIN_S = 5.0


def _fetch(workspace: Workspace, name: str) -> None:
    """Says nothing until the hub has answered."""
    is_announced = False

    def announcing(show: Progress) -> Progress:
        def progress(stage: str, fraction: float) -> None:
            nonlocal is_announced
            if fraction and not is_announced:
                is_announced = True
                say(f"Getting the model {name}, {catalog.HUB[name].size_bytes / 1e6:.0f} MB (--no-models skips this).")
            show(stage, fraction)

        return progress

    with progress_bar() as show:
        fetching.fetch_model(workspace, name, announcing(show), answer_within_s=ANSWER_WITHIN_S)


def _fetch_all(workspace: Workspace) -> None:
    due = fetching.due_at_set_up(workspace)
    failed: list[str] = []
    for place, name in enumerate(due):
        try:
            _fetch(workspace, name)
        except HubUnreachable:
            failed += due[place:]
            break
        except AvaError:
            failed.append(name)
    if not all(fetching.has_failed_before(workspace, name) for name in failed):
        say(
            f"The model hub did not give {' or '.join(failed)}, so AVA uses its bundled models instead; "
            "try again in Settings › Models, or with `ava models install`."
        )
    for name in failed:
        fetching.note_failure(workspace, name)


def _refit(workspace: Workspace) -> None:
    """The app would do it too, but could show no progress."""
    name = catalog.network_in_use(workspace)
    if networks.is_outdated(workspace.home, name):
        say(f"Fitting the model {name} to this version of AVA.")
        with progress_bar() as progress:
            networks.refit_if_outdated(workspace.home, name, progress)


def main() -> None:
    workspace = Workspace()
    try:
        _refit(workspace)
        _fetch_all(workspace)
    except (AvaError, OSError) as error:
        say(f"The models were left as they are: {error}")
    except KeyboardInterrupt:
        say("Interrupted; the next start goes on from here.")


if __name__ == "__main__":
    main()
