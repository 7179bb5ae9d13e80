from standardwebhooks import Webhook, WebhookVerificationError

from tests.support.crm_servers.base import Answer, CrmServer


class WebhookServer(CrmServer):
    """Keeps one record for each Idempotency-Key. With `token = None` it takes unsigned posts."""

    token = "whsec_" + "dGVzdC1zZWNyZXQh" * 2

    def is_authorised(self, request):
        try:
            return not self.token or bool(Webhook(self.token).verify(request.raw, dict(request.headers)))
        except WebhookVerificationError:
            return False

    def kind_written(self, request):
        return request.json["type"].removesuffix(".created")

    def error_body(self, status):
        return {"error": "Their own words"}

    def serve(self, request):
        kind, key, data = self.kind_written(request), request.headers["Idempotency-Key"], request.json["data"]
        known = [record for record in self.stored(kind) if record.fields["key"] == key]
        record = known[0] if known else self._keep(kind, key, data)
        return Answer(200, {"id": record.id, "url": f"https://crm.example/{kind}s/{record.id}"})

    def _keep(self, kind, key, data):
        return self.add(
            kind,
            title=data["title"],
            body=data.get("text", ""),
            owner=data.get("owner"),
            contact_id=self._contact(data["contact"]).id if "contact" in data else None,
            fields={"key": key, **data},
        )

    def _contact(self, contact):
        email, phone, name = (contact[field] or "" for field in ("email", "phone", "name"))
        known = self.stored("contact", email=email) if email else self.stored("contact", phone=phone)
        return known[0] if known else self.add_contact(email, name=name, phone=phone)
