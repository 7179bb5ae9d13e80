"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "accounts",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("login", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("password_hash", sa.String(), nullable=False),
        sa.Column("role", sa.String(length=32), nullable=False),
        sa.Column("can_approve", sa.Boolean(), nullable=False),
        sa.Column("disabled", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.CheckConstraint("role <> 'viewer' OR NOT can_approve", name=op.f("ck_accounts_viewers_only_view")),
        sa.PrimaryKeyConstraint("id", name="pk_accounts"),
        sa.UniqueConstraint("login", name="uq_accounts_login"),
    )
    op.create_table(
        "action_starts",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_action_starts"),
    )
    op.create_index("ix_action_starts_name", "action_starts", ["name", "at"], unique=False)
    op.create_table(
        "certificates",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("created_by", sa.String(), nullable=False),
        sa.Column("revoked_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.Column("setup", sa.JSON(), nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("max_error", sa.Float(), nullable=False),
        sa.Column("confidence_level", sa.Float(), nullable=False),
        sa.Column("labels", sa.Integer(), nullable=False),
        sa.Column("threshold", sa.Float(), nullable=True),
        sa.Column("automated", sa.Integer(), nullable=False),
        sa.Column("errors", sa.Integer(), nullable=False),
        sa.Column("error_bound", sa.Float(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_certificates"),
    )
    op.create_table(
        "events",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("event", sa.String(), nullable=False),
        sa.Column("actor", sa.String(), nullable=False),
        sa.Column("message_id", sa.BigInteger(), nullable=True),
        sa.Column("action_id", sa.BigInteger(), nullable=True),
        sa.Column("job_id", sa.BigInteger(), nullable=True),
        sa.Column("rule", sa.String(), nullable=True),
        sa.Column("reason", sa.String(), nullable=True),
        sa.Column("policy_version", sa.String(), nullable=True),
        sa.Column("details", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_events"),
    )
    op.create_index("ix_events_event", "events", ["event", "at"], unique=False)
    op.create_index("ix_events_message_id", "events", ["message_id"], unique=False)
    op.create_table(
        "imports",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("state", sa.String(length=32), nullable=False),
        sa.Column("read", sa.BigInteger(), nullable=False),
        sa.Column("duplicates", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_imports"),
    )
    op.create_index("ix_imports_state", "imports", ["state"], unique=False)
    op.create_table(
        "incidents",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("level", sa.String(length=32), nullable=False),
        sa.Column("cause", sa.String(), nullable=False),
        sa.Column("next_step", sa.String(), nullable=False),
        sa.Column("channels", sa.JSON(), nullable=False),
        sa.Column("opened_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("last_seen_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("cleared_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_incidents"),
    )
    op.create_index(
        "uq_incidents_open",
        "incidents",
        ["key"],
        unique=True,
        sqlite_where=sa.text("incidents.cleared_at IS NULL"),
        postgresql_where=sa.text("incidents.cleared_at IS NULL"),
    )
    op.create_table(
        "models",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("classifier", sa.String(), nullable=False),
        sa.Column("in_use", sa.Boolean(), nullable=False),
        sa.Column("replaced_id", sa.BigInteger(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("created_by", sa.String(), nullable=False),
        sa.Column("examples_hash", sa.String(), nullable=False),
        sa.Column("intents_hash", sa.String(), nullable=False),
        sa.Column("examples", sa.Integer(), nullable=False),
        sa.Column("held_back", sa.Integer(), nullable=False),
        sa.Column("right_before", sa.Integer(), nullable=False),
        sa.Column("right_after", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_models"),
    )
    op.create_index(
        "uq_models_in_use",
        "models",
        ["classifier"],
        unique=True,
        sqlite_where=sa.text("in_use"),
        postgresql_where=sa.text("in_use"),
    )
    op.create_table(
        "rotations",
        sa.Column("owners", sa.String(), nullable=False),
        sa.Column("turns", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("owners", name="pk_rotations"),
    )
    op.create_table(
        "services",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("last_success_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("wait_until", sa.DateTime(timezone=True), nullable=True),
        sa.Column("paused_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("error_class", sa.String(), nullable=True),
        sa.Column("problem", sa.String(), nullable=True),
        sa.Column("next_step", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("name", name="pk_services"),
    )
    op.create_table(
        "sign_in_attempts",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("login_hash", sa.String(), nullable=False),
        sa.Column("client_hash", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_sign_in_attempts"),
    )
    op.create_table(
        "sources",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("watched_since", sa.DateTime(timezone=True), nullable=False),
        sa.Column("last_received_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("last_polled_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("failing_since", sa.DateTime(timezone=True), nullable=True),
        sa.Column("error_class", sa.String(), nullable=True),
        sa.Column("problem", sa.String(), nullable=True),
        sa.Column("next_step", sa.String(), nullable=True),
        sa.Column("needs_operator", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_sources"),
    )
    op.create_table(
        "spend",
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("cost_usd", sa.Float(), nullable=False),
        sa.Column("input_tokens", sa.BigInteger(), nullable=False),
        sa.Column("output_tokens", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("day", name="pk_spend"),
    )
    op.create_table(
        "thread_links",
        sa.Column("link", sa.String(), nullable=False),
        sa.Column("conversation", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("link", name="pk_thread_links"),
    )
    op.create_table(
        "webhook_deliveries",
        sa.Column("identity", sa.String(), nullable=False),
        sa.Column("message_key", sa.String(), nullable=False),
        sa.Column("stored_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("identity", name="pk_webhook_deliveries"),
    )
    op.create_table(
        "mailbox_cursors",
        sa.Column("folder", sa.String(), nullable=False),
        sa.Column("uid_validity", sa.BigInteger(), nullable=False),
        sa.Column("last_uid", sa.BigInteger(), nullable=False),
        sa.Column("import_id", sa.BigInteger(), nullable=True),
        sa.Column("backlog_until", sa.BigInteger(), nullable=False),
        sa.Column("stuck_since", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(["import_id"], ["imports.id"], name="fk_mailbox_cursors_import_id"),
        sa.PrimaryKeyConstraint("folder", name="pk_mailbox_cursors"),
    )
    op.create_table(
        "messages",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("import_id", sa.BigInteger(), nullable=True),
        sa.Column("conversation", sa.String(), nullable=False),
        sa.Column("correspondent", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("received_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("is_old", sa.Boolean(), nullable=False),
        sa.Column("erased_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("outcome", sa.String(length=32), nullable=False),
        sa.Column("rule", sa.String(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("decided_by", sa.String(), nullable=True),
        sa.Column("by_person", sa.Boolean(), nullable=False),
        sa.Column("decided_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("review_since", sa.DateTime(timezone=True), nullable=True),
        sa.Column("intent", sa.String(), nullable=True),
        sa.Column("other_intents", sa.JSON(), nullable=False),
        sa.Column("given_intent", sa.String(), nullable=True),
        sa.Column("suggested_intent", sa.String(), nullable=True),
        sa.Column("confidence", sa.Float(), nullable=True),
        sa.Column("urgency", sa.String(length=32), nullable=True),
        sa.Column("urgency_rank", sa.Integer(), nullable=False),
        sa.Column("language", sa.String(), nullable=True),
        sa.Column("suggested_action", sa.String(), nullable=True),
        sa.Column("classifier", sa.String(), nullable=True),
        sa.Column("input_tokens", sa.BigInteger(), nullable=False),
        sa.Column("output_tokens", sa.BigInteger(), nullable=False),
        sa.Column("cost_usd", sa.Float(), nullable=False),
        sa.Column("spot_check", sa.Boolean(), nullable=False),
        sa.Column("spot_label", sa.String(), nullable=True),
        sa.Column("spot_labelled_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("via", sa.String(length=32), nullable=False),
        sa.Column("not_a_lead", sa.String(length=32), nullable=True),
        sa.Column("automatic_contact", sa.Boolean(), nullable=False),
        sa.Column("dmarc_failed", sa.Boolean(), nullable=False),
        sa.Column("fault", sa.String(), nullable=False),
        sa.Column("doubt", sa.String(), nullable=False),
        sa.Column("sent_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("origin", sa.String(), nullable=False),
        sa.Column("external_id", sa.String(), nullable=True),
        sa.Column("sender_email", sa.String(), nullable=False),
        sa.Column("contact_email", sa.String(), nullable=False),
        sa.Column("contact_name", sa.String(), nullable=False),
        sa.Column("recipients", sa.JSON(), nullable=False),
        sa.Column("phone", sa.String(), nullable=False),
        sa.Column("company", sa.String(), nullable=False),
        sa.Column("mail_id", sa.String(), nullable=False),
        sa.Column("references", sa.JSON(), nullable=False),
        sa.Column("attachments", sa.JSON(), nullable=False),
        sa.Column("extra", sa.JSON(), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("summary", sa.String(), nullable=True),
        sa.Column("evidence", sa.String(), nullable=True),
        sa.Column("colleague_note", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("full_text", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["import_id"], ["imports.id"], name="fk_messages_import_id"),
        sa.PrimaryKeyConstraint("id", name="pk_messages"),
        sa.UniqueConstraint("key", name="uq_messages_key"),
    )
    op.create_index("ix_messages_conversation", "messages", ["conversation"], unique=False)
    op.create_index("ix_messages_correspondent", "messages", ["correspondent", "received_at"], unique=False)
    op.create_index(
        "ix_messages_external_id", "messages", ["external_id"], unique=False, postgresql_using="hash"
    )
    op.create_index(
        "ix_messages_figures",
        "messages",
        ["created_at", "received_at", "outcome", "intent", "review_since", "decided_at"],
        unique=False,
    )
    op.create_index("ix_messages_import", "messages", ["import_id", "outcome"], unique=False)
    op.create_index(
        "ix_messages_in_review",
        "messages",
        [
            "outcome",
            "is_old",
            "urgency_rank",
            "received_at",
            "id",
            "urgency",
            "language",
            "erased_at",
            "spot_check",
            "spot_label",
            "suggested_intent",
            "by_person",
            "intent",
            "rule",
            "decided_at",
        ],
        unique=False,
        sqlite_where=sa.text("messages.outcome = 'review'"),
        postgresql_where=sa.text("messages.outcome = 'review'"),
    )
    op.create_index("ix_messages_newest", "messages", ["received_at"], unique=False)
    op.create_index(
        "ix_messages_queue", "messages", ["outcome", "is_old", "urgency_rank", "received_at"], unique=False
    )
    op.create_index(
        "ix_messages_sample",
        "messages",
        ["id"],
        unique=False,
        sqlite_where=sa.text("messages.spot_check"),
        postgresql_where=sa.text("messages.spot_check"),
    )
    op.create_index(
        "ix_messages_spot_checks",
        "messages",
        [
            "key",
            "outcome",
            "is_old",
            "urgency_rank",
            "received_at",
            "id",
            "urgency",
            "language",
            "erased_at",
            "spot_check",
            "spot_label",
            "suggested_intent",
            "by_person",
        ],
        unique=False,
        sqlite_where=sa.text(
            "messages.spot_check AND messages.spot_label IS NULL AND messages.erased_at IS NULL AND messages.suggested_intent IS NOT NULL AND NOT messages.by_person"
        ),
        postgresql_where=sa.text(
            "messages.spot_check AND messages.spot_label IS NULL AND messages.erased_at IS NULL AND messages.suggested_intent IS NOT NULL AND NOT messages.by_person"
        ),
    )
    op.create_table(
        "model_examples",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("model_id", sa.BigInteger(), nullable=False),
        sa.Column("message_id", sa.BigInteger(), nullable=True),
        sa.Column("text_key", sa.String(), nullable=False),
        sa.Column("intent", sa.String(), nullable=False),
        sa.Column("urgency", sa.String(length=32), nullable=True),
        sa.Column("language", sa.String(), nullable=True),
        sa.Column("contact_email", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["model_id"], ["models.id"], name="fk_model_examples_model_id"),
        sa.PrimaryKeyConstraint("id", name="pk_model_examples"),
    )
    op.create_index("ix_model_examples_message_id", "model_examples", ["message_id"], unique=False)
    op.create_index("ix_model_examples_model_id", "model_examples", ["model_id"], unique=False)
    op.create_index("ix_model_examples_text_key", "model_examples", ["text_key"], unique=False)
    op.create_table(
        "model_weights",
        sa.Column("model_id", sa.BigInteger(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["model_id"], ["models.id"], name="fk_model_weights_model_id"),
        sa.PrimaryKeyConstraint("model_id", name="pk_model_weights"),
    )
    op.create_table(
        "sessions",
        sa.Column("token_hash", sa.String(), nullable=False),
        sa.Column("account_id", sa.BigInteger(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name="fk_sessions_account_id"),
        sa.PrimaryKeyConstraint("token_hash", name="pk_sessions"),
    )
    op.create_index("ix_sessions_account_id", "sessions", ["account_id"], unique=False)
    op.create_table(
        "uploads",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("import_id", sa.BigInteger(), nullable=False),
        sa.Column("uploaded_by", sa.String(), nullable=False),
        sa.Column("percent_read", sa.Integer(), nullable=False),
        sa.Column("unreadable_files", sa.Integer(), nullable=False),
        sa.Column("complete", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["import_id"], ["imports.id"], name="fk_uploads_import_id"),
        sa.PrimaryKeyConstraint("id", name="pk_uploads"),
        sa.UniqueConstraint("import_id", name="uq_uploads_import_id"),
    )
    op.create_table(
        "tasks",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("message_id", sa.BigInteger(), nullable=False),
        sa.Column("conversation", sa.String(), nullable=False),
        sa.Column("intent", sa.String(), nullable=False),
        sa.Column("destination", sa.String(), nullable=False),
        sa.Column("status", sa.String(length=32), nullable=False),
        sa.Column("priority", sa.String(length=32), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("owner", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("done_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("done_by", sa.String(), nullable=True),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("summary", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["message_id"], ["messages.id"], name="fk_tasks_message_id"),
        sa.PrimaryKeyConstraint("id", name="pk_tasks"),
    )
    op.create_index("ix_tasks_list", "tasks", ["status", "due_at"], unique=False)
    op.create_index("ix_tasks_message_id", "tasks", ["message_id"], unique=False)
    op.create_index(
        "ix_tasks_page", "tasks", ["destination", "status", "due_at", "id", "owner", "done_at"], unique=False
    )
    op.create_index(
        "uq_tasks_live",
        "tasks",
        ["conversation", "intent", "destination"],
        unique=True,
        sqlite_where=sa.text("tasks.status IN ('planned', 'open')"),
        postgresql_where=sa.text("tasks.status IN ('planned', 'open')"),
    )
    op.create_table(
        "actions",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("message_id", sa.BigInteger(), nullable=False),
        sa.Column("task_id", sa.BigInteger(), nullable=True),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("intent", sa.String(), nullable=True),
        sa.Column("tier", sa.String(length=32), nullable=False),
        sa.Column("risk", sa.String(length=32), nullable=False),
        sa.Column("status", sa.String(length=32), nullable=False),
        sa.Column("rule", sa.String(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("policy_version", sa.String(), nullable=False),
        sa.Column("requested_by", sa.String(), nullable=False),
        sa.Column("approved_by", sa.String(), nullable=True),
        sa.Column("approved_content", sa.String(), nullable=True),
        sa.Column("destination", sa.String(), nullable=True),
        sa.Column("records", sa.JSON(), nullable=False),
        sa.Column("external_id", sa.String(), nullable=True),
        sa.Column("url", sa.String(), nullable=True),
        sa.Column("owner", sa.String(), nullable=True),
        sa.Column("last_error", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("not_before", sa.DateTime(timezone=True), nullable=False),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("recipient", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.CheckConstraint(
            "name <> 'send_reply' OR status NOT IN ('pending', 'done') OR approved_by IS NOT NULL",
            name=op.f("ck_actions_send_is_approved"),
        ),
        sa.ForeignKeyConstraint(["message_id"], ["messages.id"], name="fk_actions_message_id"),
        sa.ForeignKeyConstraint(["task_id"], ["tasks.id"], name="fk_actions_task_id"),
        sa.PrimaryKeyConstraint("id", name="pk_actions"),
        sa.UniqueConstraint("key", name="uq_actions_key"),
    )
    op.create_index("ix_actions_message_id", "actions", ["message_id"], unique=False)
    op.create_index("ix_actions_status", "actions", ["status"], unique=False)
    op.create_index("ix_actions_task_id", "actions", ["task_id"], unique=False)
    op.create_table(
        "jobs",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("type", sa.String(), nullable=False),
        sa.Column("message_id", sa.BigInteger(), nullable=True),
        sa.Column("action_id", sa.BigInteger(), nullable=True),
        sa.Column("payload", sa.String(), nullable=False),
        sa.Column("lane", sa.String(), nullable=True),
        sa.Column("status", sa.String(length=32), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("max_attempts", sa.Integer(), nullable=False),
        sa.Column("claims", sa.Integer(), nullable=False),
        sa.Column("crashes", sa.Integer(), nullable=False),
        sa.Column("error_class", sa.String(), nullable=True),
        sa.Column("last_error", sa.String(), nullable=True),
        sa.Column("next_step", sa.String(), nullable=True),
        sa.Column("waiting_for", sa.String(), nullable=True),
        sa.Column("run_after", sa.DateTime(timezone=True), nullable=False),
        sa.Column("lease_token", sa.String(), nullable=True),
        sa.Column("lease_until", sa.DateTime(timezone=True), nullable=True),
        sa.Column("unsettled_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("throttled_since", sa.DateTime(timezone=True), nullable=True),
        sa.Column("first_failed_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.CheckConstraint(
            "(status = 'processing') = (lease_token IS NOT NULL)", name=op.f("ck_jobs_leased")
        ),
        sa.ForeignKeyConstraint(["action_id"], ["actions.id"], name="fk_jobs_action_id"),
        sa.ForeignKeyConstraint(["message_id"], ["messages.id"], name="fk_jobs_message_id"),
        sa.PrimaryKeyConstraint("id", name="pk_jobs"),
        sa.UniqueConstraint("key", name="uq_jobs_key"),
    )
    op.create_index(
        "ix_jobs_action",
        "jobs",
        ["action_id"],
        unique=False,
        sqlite_where=sa.text("jobs.action_id IS NOT NULL"),
        postgresql_where=sa.text("jobs.action_id IS NOT NULL"),
    )
    op.create_index(
        "ix_jobs_crashed",
        "jobs",
        ["crashes", "status"],
        unique=False,
        sqlite_where=sa.text("jobs.crashes > 0"),
        postgresql_where=sa.text("jobs.crashes > 0"),
    )
    op.create_index(
        "ix_jobs_due",
        "jobs",
        ["type", "run_after", "id"],
        unique=False,
        sqlite_where=sa.text("jobs.status IN ('pending', 'retry_scheduled')"),
        postgresql_where=sa.text("jobs.status IN ('pending', 'retry_scheduled')"),
    )
    op.create_index(
        "ix_jobs_lane",
        "jobs",
        ["lane", "status"],
        unique=False,
        sqlite_where=sa.text("jobs.lane IS NOT NULL"),
        postgresql_where=sa.text("jobs.lane IS NOT NULL"),
    )
    op.create_index("ix_jobs_message_id", "jobs", ["message_id"], unique=False)
    op.create_index("ix_jobs_status", "jobs", ["status", "run_after"], unique=False)
    op.create_index(
        "ix_jobs_troubled",
        "jobs",
        ["status", "run_after"],
        unique=False,
        sqlite_where=sa.text("jobs.first_failed_at IS NOT NULL"),
        postgresql_where=sa.text("jobs.first_failed_at IS NOT NULL"),
    )
    op.create_index(
        "uq_jobs_lane_held",
        "jobs",
        ["lane"],
        unique=True,
        sqlite_where=sa.text("jobs.lane IS NOT NULL AND jobs.status = 'processing'"),
        postgresql_where=sa.text("jobs.lane IS NOT NULL AND jobs.status = 'processing'"),
    )
