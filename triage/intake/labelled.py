"""Rows that each have an intent, for training and measuring."""

from collections.abc import Iterator
from pathlib import Path

from triage.core.errors import UnreadableFile
from triage.core.message import Message
from triage.intake.columns import find_layout
from triage.intake.folders import open_source, shown_name
from triage.intake.formats import Archive, Tabular, recognise
from triage.intake.options import ReadOptions
from triage.intake.source import Source
from triage.intake.stream_errors import STREAM_ERRORS, unreadable
from triage.intake.table_checks import check_labels
from triage.intake.tables import Table, messages_in


def read_labelled(path: Path, options: ReadOptions) -> Iterator[tuple[Message, str]]:
    """Rows with no label are left out. A broken row raises UnreadableFile, as it would skew a measure."""
    try:
        with open_source(path, root=path) as source:
            yield from _read_source(source, options)
    except STREAM_ERRORS as error:
        raise unreadable(shown_name(path), error) from None


def _read_source(source: Source, options: ReadOptions) -> Iterator[tuple[Message, str]]:
    match recognise(source):
        case Tabular() as tabular:
            with source.on_disk() as stored:
                for table in _labelled_tables(list(tabular.tables(stored, options)), options):
                    yield from _read_table(table, options)
        case Archive() as archive:
            for member in archive.members(source):
                if isinstance(member, UnreadableFile):
                    raise member
                yield from _read_source(member, options)
        case _:
            raise UnreadableFile(
                f"{source.name} is mail, which has no labels.",
                next_step="Use CSV, .xlsx or JSON with a message column and an intent column.",
            )


def _labelled_tables(tables: list[Table], options: ReadOptions) -> list[Table]:
    labelled, errors = [], []
    for table in tables:
        try:
            check_labels(table, options)
            labelled.append(table)
        except UnreadableFile as error:
            errors.append(error)
    if errors and not labelled:
        raise errors[0]
    return labelled


def _read_table(table: Table, options: ReadOptions) -> Iterator[tuple[Message, str]]:
    for message in messages_in(table, options):
        if message.fault:
            raise UnreadableFile(f"{message.origin}: {message.fault}")
        if intent := find_layout(message.extra, options).value_in(message.extra, "intent"):
            yield message, intent
