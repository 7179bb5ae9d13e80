from triage.pipeline.steps.send import SendReply


class Notify(SendReply):
    pass
