from triage.pipeline.steps.send import SendReply


class SaveDraft(SendReply):
    pass
