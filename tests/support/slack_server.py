"""A Slack incoming webhook on loopback."""

from tests.support.listener import Answer, Listener

_LIMITS = {"header": 150, "section": 3000}


class SlackServer(Listener):
    status = 200

    def answer(self, request):
        blocks = request.json["blocks"]
        if not all(0 < len(block["text"]["text"]) <= _LIMITS[block["type"]] for block in blocks):
            return Answer(400, "invalid_blocks")
        return Answer(self.status, "ok" if self.status == 200 else "their_own_words")
