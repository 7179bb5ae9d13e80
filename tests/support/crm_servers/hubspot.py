import re

from tests.support.crm_servers.base import Answer, CrmServer

_OBJECTS = "/crm/objects/2026-09"
_WRITES = {f"{_OBJECTS}/{kind}s": kind for kind in ("contact", "task", "note")}
_TO_CONTACT = {"task": 204, "note": 202}
_TYPE_IDS = {"contact": "0-1", "task": "0-27", "note": "0-46"}
_CATEGORIES = {400: "VALIDATION_ERROR", 401: "INVALID_AUTHENTICATION", 404: "OBJECT_NOT_FOUND"}


class HubSpotServer(CrmServer):
    """Tasks and notes are accepted twice, as in HubSpot; only a contact's address is unique."""

    def is_authorised(self, request):
        return request.headers["Authorization"] == f"Bearer {self.token}"

    def kind_written(self, request):
        return _WRITES.get(request.path) if request.method == "POST" else None

    def error_body(self, status):
        return {"status": "error", "message": "Their own words", "category": _CATEGORIES.get(status)}

    def serve(self, request):
        routes = {
            f"GET {_OBJECTS}/contacts": self._list_contacts,
            f"GET {_OBJECTS}/contacts/(.+)": self._get_contact,
            f"POST {_OBJECTS}/contacts": self._create_contact,
            f"POST {_OBJECTS}/contacts/search": self._search_contacts,
            f"POST {_OBJECTS}/(task|note)s": self._create_record,
            f"POST {_OBJECTS}/(task|note)s/batch/read": self._read_batch,
            "POST /crm/associations/2026-09/contacts/(task|note)s/batch/read": self._read_associations,
        }
        for pattern, route in routes.items():
            if match := re.fullmatch(pattern, f"{request.method} {request.path}"):
                return route(request, *match.groups())
        return self.error(404)

    def _list_contacts(self, request):
        page, _ = self.page(self.listed("contact"), 0, request.query.get("limit"))
        return Answer(200, {"results": [_shown(contact, []) for contact in page]})

    def _get_contact(self, request, key):
        found = self.listed("contact", **{request.query.get("idProperty", "id"): key.lower()})
        if not found:
            return self.error(404)
        return Answer(200, _shown(found[0], request.query.get("properties", "").split(",")))

    def _search_contacts(self, request):
        [wanted] = request.json["filterGroups"][0]["filters"]
        found = [
            _shown(contact, request.json.get("properties", []))
            for contact in self.listed("contact")
            if _shown(contact)["properties"].get(wanted["propertyName"]) == wanted["value"]
        ]
        return Answer(200, {"total": len(found), "results": found})

    def _create_contact(self, request):
        fields = request.json["properties"]
        email = fields.get("email", "").lower()
        if "associations" not in request.json or ("email" in fields and "@" not in email):
            return self.error(400)
        if email.endswith(".con"):
            message = 'Property values were not valid: [{"error":"INVALID_EMAIL","name":"email"}]'
            return Answer(400, self.error_body(400) | {"message": message})
        if email and (existing := self.stored("contact", email=email)):
            message = f"Contact already exists. Existing ID: {existing[0].id}"
            return Answer(409, {"status": "error", "category": "CONFLICT", "message": message})
        name = f"{fields.get('firstname', '')} {fields.get('lastname', '')}".strip()
        return self._made("contact", fields, title=name, email=email, phone=fields.get("phone", ""))

    def _create_record(self, request, kind):
        fields, [association] = request.json["properties"], request.json["associations"]
        contact_id, body = association["to"]["id"], fields.get(f"hs_{kind}_body", "")
        link = {"associationCategory": "HUBSPOT_DEFINED", "associationTypeId": _TO_CONTACT[kind]}
        is_valid = (
            "hs_timestamp" in fields
            and fields.get("hs_task_priority", "LOW") in ("LOW", "MEDIUM", "HIGH")
            and len(body) <= 65536
            and association["types"] == [link]
            and self.stored("contact", id=contact_id)
        )
        if not is_valid:
            return self.error(400)
        return self._made(
            kind, fields, title=fields.get("hs_task_subject", ""), body=body, contact_id=contact_id
        )

    def _made(self, kind, fields, **values):
        owner = fields.get("hubspot_owner_id")
        if owner is not None and not owner.isdigit():
            return self.error(400)
        return Answer(201, _shown(self.add(kind, fields=fields, owner=owner, **values)))

    def _read_associations(self, request, kind):
        [wanted] = request.json["inputs"]
        page, after = self.page(self.listed(kind, contact_id=wanted["id"]), wanted.get("after"))
        if not page:
            errors = [self.error_body(404)]
            return Answer(207, {"status": "COMPLETE", "results": [], "numErrors": 1, "errors": errors})
        result = {"from": {"id": wanted["id"]}, "to": [{"toObjectId": int(record.id)} for record in page]}
        paging = {"paging": {"next": {"after": after}}} if after else {}
        return Answer(200, {"status": "COMPLETE", "results": [result | paging]})

    def _read_batch(self, request, kind):
        ids = {wanted["id"] for wanted in request.json["inputs"]}
        if not 0 < len(ids) <= 100 or "propertiesWithHistory" not in request.json:
            return self.error(400)
        found = [
            _shown(record, request.json["properties"]) for record in self.stored(kind) if record.id in ids
        ]
        return Answer(200, {"status": "COMPLETE", "results": found})


def _shown(record, names=None):
    properties = {"phone": record.phone, "hubspot_owner_id": record.owner, **record.fields}
    return {
        "id": record.id,
        "url": f"https://app.hubspot.com/contacts/1/record/{_TYPE_IDS[record.kind]}/{record.id}",
        "properties": properties if names is None else {n: properties.get(n) for n in names},
    }
