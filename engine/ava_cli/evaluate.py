from argparse import ArgumentParser, Namespace
from pathlib import Path

from ava_cli import terminal
from ava_cli.label_options import add_label_options, label_choices
from ava_cli.options import add_scoring
from ava_engine.evaluation import report
from ava_engine.evaluation.formats.writing import FORMATS
from ava_engine.runtime.sessions.evaluate import evaluate_folder


def configure(parser: ArgumentParser) -> None:
    parser.epilog = (
        "FOLDER holds enroll/NAME/ with each person's audio, and test/ with audio and a label file of the same name "
        "beside each (Audacity .txt, .rttm, .TextGrid, .csv, .eaf or .vtt), or one RTTM for all. "
        "Your own profiles are not touched."
    )
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("--json", action="store_true", help="print the figures as JSON; rates are in percent")
    parser.add_argument("--report", metavar="FILE", type=Path, help="the HTML report; default: FOLDER/report.html")
    parser.add_argument(
        "--labels", choices=list(FORMATS), help="which to read, where a recording has several label files"
    )
    add_scoring(parser)
    add_label_options(parser)


def run(arguments: Namespace) -> None:
    workspace = terminal.workspace(open_store=False)
    if workspace.settings.background == "custom":
        workspace = terminal.workspace()
    with terminal.progress_bar() as progress:
        found = evaluate_folder(
            workspace,
            arguments.folder,
            arguments.scorer,
            arguments.preset,
            progress,
            choices=label_choices(arguments),
            label_suffix=FORMATS.get(arguments.labels, ""),
        )
    for note in found.notes:
        terminal.say(note)
    if arguments.json:
        print(report.as_json(found.summary, found.manifest, found.notes))
    else:
        terminal.table(report.headlines(found.summary))
    page = arguments.report or arguments.folder / "report.html"
    try:
        page.write_text(report.as_html(found.summary, found.manifest, found.notes), encoding="utf-8", errors="replace")
    except OSError as error:
        if arguments.report:
            raise
        terminal.say(f"The report was not written to {page} ({error.strerror}); --report puts it elsewhere.")
    else:
        terminal.say(f"The report is in {page}.")
