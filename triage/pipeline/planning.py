"""Bringing a message's actions into line with its latest decision, doubling nothing."""

from collections.abc import Sequence

from triage.core.actions import (
    ADD_NOTE,
    BUILTIN,
    CREATE_TASK,
    DRAFT_REPLY,
    REPLY_ACTIONS,
    TASK_ACTIONS,
    ActionStatus,
    TaskStatus,
)
from triage.core.message import Outcome
from triage.pipeline.actions import Request, cancel_if_unstarted, create_action, reconsider, set_status
from triage.pipeline.permissions import POLICY
from triage.pipeline.runtime import Runtime
from triage.pipeline.tasks import plan_task
from triage.store import actions
from triage.store.tables.actions import ActionRow, TaskRow
from triage.store.tables.messages import MessageRow
from triage.store.transaction import Transaction

REJECTED = "rejected"
_SUPERSEDED = {"rule": "superseded", "reason": "The decision behind it changed before it started."}


def plan_actions(
    tx: Transaction,
    runtime: Runtime,
    message: MessageRow,
    intents: Sequence[str],
    *,
    requested_by: str = POLICY,
) -> None:
    """Cancel what the decision no longer wants, note what cannot be cancelled, and create what is missing."""
    earlier: list[ActionRow] = []
    if message.version > 1 or message.by_person:
        # A note made while another worker finishes its task would never be started.
        tx.lock_names([message.conversation])
        _cancel_unwanted(tx, runtime, message, intents, requested_by)
        if message.outcome not in (Outcome.REVIEW, Outcome.PENDING):
            _note_corrections(tx, runtime, message, intents, requested_by)
        earlier = actions.of_message(tx, message.id)
    for name, intent in wanted_actions(runtime, intents):
        last = _last_of_its_kind(tx, runtime, earlier, name, intent)
        if last and not _may_be_replaced(runtime, last, requested_by):
            reconsider(tx, runtime, last.id, lift_holds=requested_by != POLICY)
        elif name == CREATE_TASK:
            plan_task(tx, runtime, message, intent, requested_by=requested_by)
        else:
            create_action(tx, runtime, message, Request(name=name, intent=intent, requested_by=requested_by))


def wanted_actions(runtime: Runtime, intents: Sequence[str]) -> list[tuple[str, str]]:
    """Pairs of action and intent. Every reply starts as a draft, and a message gets one."""
    wanted: dict[tuple[str, str], str] = {}
    for intent in intents:
        for name in runtime.policy.intents[intent].actions:
            wanted.setdefault((DRAFT_REPLY, "") if name in REPLY_ACTIONS else (name, intent), intent)
    return [(name, intent) for (name, _), intent in wanted.items()]


def take_back_builtin(tx: Transaction, runtime: Runtime, message: MessageRow, *, by: str) -> None:
    """Undo what the message's latest decision put in the built-in list, which it did without delay."""
    for action in actions.of_message(tx, message.id):
        made_by_it = action.created_at == message.decided_at and action.requested_by == message.decided_by
        if made_by_it and action.destination == BUILTIN and action.status is ActionStatus.DONE:
            task = tx.get(TaskRow, action.task_id, lock=True)
            others = [other for other in actions.of_task(tx, task.id) if other.id > action.id]
            if task.status is TaskStatus.OPEN and not others:
                set_status(tx, action, ActionStatus.CANCELLED, by=by, rule="undone", reason="It was undone.")
                if action.name == CREATE_TASK:
                    tx.update(task, TaskRow, status=TaskStatus.CANCELLED)


def _cancel_unwanted(
    tx: Transaction, runtime: Runtime, message: MessageRow, intents: Sequence[str], by: str
) -> None:
    for action in actions.of_message(tx, message.id):
        if action.intent is None:
            unwanted = by != POLICY and not intents
        else:
            moved = action.name in TASK_ACTIONS and action.destination != runtime.destination_name
            unwanted = (action.intent not in intents and not _is_correction(action)) or moved
        if (
            unwanted
            and cancel_if_unstarted(tx, action.id, by=by, **_SUPERSEDED)
            and action.name == CREATE_TASK
        ):
            rehome_notes(tx, runtime, action)


def rehome_notes(tx: Transaction, runtime: Runtime, cancelled: ActionRow) -> None:
    """Follow-ups that waited for a cancelled task are still leads: the first becomes the task."""
    assert cancelled.task_id and cancelled.intent
    for note in actions.of_task(tx, cancelled.task_id):
        if (
            cancel_if_unstarted(tx, note.id, by=POLICY, **_SUPERSEDED)
            and note.message_id != cancelled.message_id
        ):
            follow_up = tx.get(MessageRow, note.message_id)
            plan_task(tx, runtime, follow_up, cancelled.intent, requested_by=note.requested_by)


def _note_corrections(
    tx: Transaction, runtime: Runtime, message: MessageRow, intents: Sequence[str], by: str
) -> None:
    """A task that exists stays; a note tells its owner that the message was filed differently."""
    standing = [
        a for a in actions.of_message(tx, message.id) if a.task_id and a.status is not ActionStatus.CANCELLED
    ]
    for task_id in dict.fromkeys(action.task_id for action in standing):
        task = tx.get(TaskRow, task_id)
        # Corrections alternate between taking the message away from the task and giving it back.
        taken_away = sum(_is_correction(action) for action in standing if action.task_id == task_id) % 2 == 1
        if taken_away == (task.intent in intents) and task.destination == runtime.destination_name:
            now_is = (
                " and ".join(intents) if intents and message.outcome is Outcome.ACCEPTED else message.outcome
            )
            request = Request(
                name=ADD_NOTE,
                intent=task.intent,
                requested_by=by,
                destination=task.destination,
                task_id=task.id,
                text=f"Correction by {message.decided_by}: message {message.id} is now {now_is}.",
                follows=f"correction:{task.id}",
            )
            create_action(tx, runtime, message, request)


def _last_of_its_kind(
    tx: Transaction, runtime: Runtime, earlier: Sequence[ActionRow], name: str, intent: str
) -> ActionRow | None:
    kind = next((names for names in (TASK_ACTIONS, REPLY_ACTIONS) if name in names), (name,))
    same = [a for a in earlier if a.name in kind and a.intent == intent and not _is_correction(a)]
    if name == CREATE_TASK:
        same = [a for a in same if a.destination == runtime.destination_name or _task_is_done(tx, a)]
    return same[-1] if same else None


def _may_be_replaced(runtime: Runtime, action: ActionRow, requested_by: str) -> bool:
    if action.status is ActionStatus.CANCELLED:
        return action.rule != REJECTED or requested_by != POLICY
    never_planned = action.name == CREATE_TASK and action.task_id is None
    return never_planned and not runtime.policy.verdict(CREATE_TASK).blocked


def _is_correction(action: ActionRow) -> bool:
    return action.name == ADD_NOTE and bool(action.text)


def _task_is_done(tx: Transaction, action: ActionRow) -> bool:
    return action.task_id is not None and tx.get(TaskRow, action.task_id).status is TaskStatus.DONE
