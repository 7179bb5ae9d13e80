"""From settings to classifiers and destinations. Each is imported only when it is chosen."""

from triage.classify.llm.options import LlmOptions
from triage.core.actions import BUILTIN
from triage.core.classification import Classifier
from triage.core.delivery import Destination
from triage.core.errors import ConfigError
from triage.core.policy import Policy
from triage.core.policy_file import did_you_mean
from triage.core.replies import Drafter
from triage.destinations.builtin import BuiltinTasks
from triage.pipeline.settings import Settings


def classifier_name(settings: Settings) -> str:
    if settings.classifier != "auto":
        return settings.classifier
    return "llm" if _has_llm(settings) else "embedded"


def build_classifier(settings: Settings, policy: Policy) -> Classifier:
    name = classifier_name(settings)
    if name == "llm":
        from triage.classify.llm.classifier import LlmClassifier

        return LlmClassifier(llm_options(settings), policy)
    from triage.classify.local.classifier import untrained_classifier

    return untrained_classifier(policy, semantic=name == "semantic", encoder_dir=settings.encoder_dir)


def build_drafter(settings: Settings, policy: Policy) -> Drafter:
    if classifier_name(settings) == "llm":
        from triage.classify.llm.drafter import LlmDrafter

        return LlmDrafter(llm_options(settings), policy)
    from triage.classify.template_drafter import TemplateDrafter

    return TemplateDrafter(policy)


def build_destination(settings: Settings) -> Destination:
    if settings.crm == BUILTIN:
        return BuiltinTasks()
    from triage.destinations.crms import CRMS

    if settings.crm not in CRMS:
        hint = did_you_mean(settings.crm, [BUILTIN, *CRMS])
        raise ConfigError("TRIAGE_CRM names no destination that triage has.", next_step=hint)
    return CRMS[settings.crm](settings.crm_url, settings.secret("crm_token"), settings.write_timeout)


def llm_options(settings: Settings) -> LlmOptions:
    if not _has_llm(settings):
        raise ConfigError(
            "The llm classifier has no key or server.",
            next_step="Set OPENAI_API_KEY or OPENAI_BASE_URL, or use --classifier embedded.",
        )
    return LlmOptions(
        api_key=settings.secret("openai_api_key")(),
        base_url=settings.openai_base_url,
        model=settings.model,
        **{name.removeprefix("llm_"): value for name, value in settings if name.startswith("llm_")},
    )


def _has_llm(settings: Settings) -> bool:
    return bool(settings.openai_api_key or settings.openai_api_key_file or settings.openai_base_url)
