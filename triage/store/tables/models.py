"""Trained models, their examples and certificates."""

from datetime import datetime

import sqlalchemy as sa
from sqlmodel import Field

from triage.core.classification import Urgency
from triage.store.tables.base import Row, choice, json, partial_index, reference, serial, table_of


class ModelRow(Row, table=True):
    """One result of `triage train`; its id is the version. For the LLM it is a set of examples alone."""

    __tablename__ = "models"
    __table_args__ = (partial_index("uq_models_in_use", "classifier", where=sa.text("in_use"), unique=True),)

    id: int = serial()
    classifier: str
    in_use: bool = False
    replaced_id: int | None = Field(default=None, sa_type=sa.BigInteger)
    """The version that was in use before it, to which a rollback returns."""
    created_at: datetime
    created_by: str
    examples_hash: str
    """Changes only when one of its examples is erased."""
    intents_hash: str
    examples: int
    held_back: int
    right_before: int
    right_after: int


class WeightsRow(Row, table=True):
    """Deleted with any example that they were learned from, and then made again from the rest."""

    __tablename__ = "model_weights"

    model_id: int = reference("models", primary_key=True)
    data: bytes


class ExampleRow(Row, table=True):
    """A label as one version learned it; a later change of mind does not reach it."""

    __tablename__ = "model_examples"

    id: int = serial()
    model_id: int = reference("models", index=True)
    message_id: int | None = Field(default=None, index=True, sa_type=sa.BigInteger)
    """None for a row of a labelled file."""
    text_key: str = Field(index=True)
    intent: str
    urgency: Urgency | None = choice(Urgency, default=None)
    language: str | None = None
    contact_email: str = ""
    text: str


class CertificateRow(Row, table=True):
    """One attempt to certify. It has a threshold if it succeeded."""

    __tablename__ = "certificates"

    id: int = serial()
    created_at: datetime
    created_by: str
    revoked_at: datetime | None = None
    fingerprint: str
    setup: dict[str, str] = json(dict)
    """What it belongs to, part by part, so that a lapse can be explained."""
    source: str
    max_error: float
    confidence_level: float
    labels: int
    threshold: float | None = None
    automated: int = 0
    errors: int = 0
    error_bound: float | None = None


models = table_of(ModelRow)
model_weights = table_of(WeightsRow)
model_examples = table_of(ExampleRow)
certificates = table_of(CertificateRow)
