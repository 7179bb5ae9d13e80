"""An operator removes one person's content from everything that we hold."""

import re
from dataclasses import dataclass, field

from triage.core import addresses
from triage.core.actions import BUILTIN, CREATE_TASK, ActionStatus, TaskStatus
from triage.core.errors import ConfigError
from triage.core.message import Decision, NotALead, Outcome
from triage.pipeline.actions import set_status
from triage.pipeline.job_types import JOB_TYPE_OF_ACTION
from triage.pipeline.outcomes import set_outcome
from triage.pipeline.people import person
from triage.pipeline.planning import rehome_notes
from triage.pipeline.privacy.redacting import redact_mention, whole_address
from triage.pipeline.quality.forgetting import forget
from triage.pipeline.runtime import Runtime
from triage.pipeline.tasks import summary_of, title_for
from triage.store import actions, jobs, personal, search
from triage.store.shredding import shred
from triage.store.tables.actions import ActionRow, TaskRow
from triage.store.tables.messages import ImportRow, MessageRow
from triage.store.transaction import Transaction

_ERASED = {"rule": "erased", "reason": "The contact's content was erased."}
_QUOTE_WHOLE_MAILS = (NotALead.BOUNCE, NotALead.ABUSE_REPORT)


@dataclass(kw_only=True, slots=True)
class Erasure:
    erased: list[int] = field(default_factory=list)
    """Their messages, ours to them, and bounces of ours."""
    redacted: list[int] = field(default_factory=list)
    """Other people's messages, which lose the address and the history that they quote."""
    held_elsewhere: list[str] = field(default_factory=list)
    """Records in other systems, which only the operator can delete."""


def plan_erasure(runtime: Runtime, typed: str) -> Erasure:
    with runtime.db.read() as tx:
        return _find(tx, _address(typed))


def erase(runtime: Runtime, typed: str, *, by: str) -> Erasure:
    """Keys stay, so a re-import is a duplicate. New mail from the same person is taken as usual."""
    address, operator = _address(typed), person(by)
    with runtime.db.write() as tx:
        erasure = _find(tx, address)
        forget(tx, [*erasure.erased, *erasure.redacted], contacts=[address])
        cancelled = [action for id_ in erasure.erased for action in _close(tx, runtime, id_, by=operator)]
        for message_id in erasure.erased:
            personal.blank(tx, [message_id])
            tx.record("erased", actor=operator, message_id=message_id)
        for message_id in erasure.redacted:
            redact_mention(tx, tx.get(MessageRow, message_id), address)
            tx.record("redacted", actor=operator, message_id=message_id)
        for action in cancelled:
            if action.name == CREATE_TASK:
                rehome_notes(tx, runtime, action)
        for message_id in erasure.erased:
            _hand_tasks_on(tx, message_id)
        for row in personal.imports_named_with(tx, address):
            tx.update(row, ImportRow, name=personal.ERASED_TITLE)
        search.purge(tx)
    shred(runtime.db)
    return erasure


def _address(typed: str) -> str:
    address = re.sub(r"^.*<|>$|^mailto:", "", typed.strip().lower())
    if not addresses.is_valid(address):
        raise ConfigError("That is not an e-mail address.", next_step="Give one, such as ana@example.com.")
    return address


def _find(tx: Transaction, address: str) -> Erasure:
    erasure, pattern = Erasure(), whole_address(address)
    conversations: set[str] = set()
    others: set[int] = set()
    for message_id in personal.ids_that_contain(tx, address):
        message = tx.get(MessageRow, message_id)
        done = actions.of_message(tx, message.id)
        texts = [*(getattr(message, name) for name in personal.BLANK), *(action.text for action in done)]
        if not any(pattern.search(text) for text in _strings_in(texts)):
            continue
        if (
            address in (message.correspondent, message.contact_email)
            or message.not_a_lead in _QUOTE_WHOLE_MAILS
        ):
            erasure.erased.append(message.id)
            erasure.held_elsewhere += map(_describe, filter(_left_something_outside, done))
            conversations.add(message.conversation)
        else:
            others.add(message.id)
    for conversation in conversations:
        others.update(message.id for message in personal.readable_in(tx, conversation))
    erasure.redacted = sorted(others - set(erasure.erased))
    return erasure


def _strings_in(value: object) -> list[str]:
    if isinstance(value, dict):
        return _strings_in([*value, *value.values()])
    if isinstance(value, list):
        return [text for item in value for text in _strings_in(item)]
    return [value] if isinstance(value, str) else []


def _left_something_outside(action: ActionRow) -> bool:
    may_exist = action.records or action.status in (ActionStatus.DONE, ActionStatus.UNKNOWN)
    return action.destination not in (None, BUILTIN) and bool(may_exist)


def _describe(action: ActionRow) -> str:
    return f"{action.destination}: {action.name} {action.url or action.external_id or ''}".strip()


def _close(tx: Transaction, runtime: Runtime, message_id: int, *, by: str) -> list[ActionRow]:
    """End all work on the message, started or not. Returns the actions that were cancelled."""
    message = tx.get(MessageRow, message_id, lock=True)
    if message.outcome in personal.OPEN_OUTCOMES:
        set_outcome(tx, runtime, message, Decision(outcome=Outcome.DISMISSED, **_ERASED), by=by)
    cancelled = []
    for action in actions.of_message(tx, message.id):
        could_still_run = action.status is ActionStatus.BLOCKED and action.name in JOB_TYPE_OF_ACTION
        if action.status in personal.OPEN_ACTIONS or could_still_run:
            cancelled.append(set_status(tx, action, ActionStatus.CANCELLED, by=by, **_ERASED))
            if action.name == CREATE_TASK and action.task_id:
                tx.update(tx.get(TaskRow, action.task_id), TaskRow, status=TaskStatus.CANCELLED)
    for job in jobs.of_message(tx, message.id):
        jobs.close_unneeded(tx, message_id=message.id, job_type=job.type, action_id=job.action_id)
    return [action for action in cancelled if action.task_id]


def _hand_tasks_on(tx: Transaction, message_id: int) -> None:
    """An open task goes on for another person who wrote in its conversation, and otherwise ends."""
    for action in actions.of_message(tx, message_id):
        task = tx.get(TaskRow, action.task_id) if action.task_id else None
        if task is None or task.status is not TaskStatus.OPEN or task.message_id != message_id:
            continue
        writers = (tx.get(MessageRow, note.message_id) for note in actions.of_task(tx, task.id))
        if heir := next((message for message in writers if not message.erased_at), None):
            words = {"title": title_for(heir, task.intent), "summary": summary_of(heir)}
            tx.update(task, TaskRow, message_id=heir.id, **words)
        else:
            tx.update(task, TaskRow, status=TaskStatus.CANCELLED)
