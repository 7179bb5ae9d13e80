import uuid

from tests.support.crm_servers.base import Answer, CrmServer

TOKEN_USER = "1"
_KINDS = {
    "/api/v2/persons": "contact",
    "/v1/leads": "lead",
    "/api/v2/activities": "task",
    "/v1/notes": "note",
}
_REQUIRED = {"contact": {"name"}, "lead": {"title", "person_id"}, "task": set(), "note": {"content"}}


class PipedriveServer(CrmServer):
    """Everything is accepted twice. Activities are its `tasks`; `is_archived` in `fields` archives a lead."""

    def is_authorised(self, request):
        return request.headers["x-api-token"] == self.token

    def kind_written(self, request):
        return _KINDS.get(request.path) if request.method == "POST" else None

    def error_body(self, status):
        return {"success": False, "error": "Their own words", "code": f"ERR_{status}"}

    def serve(self, request):
        if kind := self.kind_written(request):
            return self._create(kind, request.json)
        if request.path == "/v1/users/me":
            return _ok({"id": int(TOKEN_USER), "company_domain": "acme"})
        if request.path == "/api/v2/persons/search":
            return self._search(request.query)
        if kind := _KINDS.get(request.path.removesuffix("/archived")):
            return self._list(kind, request)
        found = self.stored("lead", id=request.path.removeprefix("/v1/leads/"))
        return _ok(_shown(found[0])) if found else self.error(404)

    def _create(self, kind, fields):
        person = str(fields.get("participants", [fields])[0].get("person_id", ""))
        title = fields.get("name") or fields.get("title") or fields.get("subject", "")
        is_valid = (
            _REQUIRED[kind] <= fields.keys()
            and len(title) <= 255
            and isinstance(fields.get("owner_id", 0), int)
            and not (kind == "task" and "person_id" in fields)
            and (kind == "contact" or self.stored("contact", id=person))
            and ("lead_id" not in fields or self.stored("lead", id=fields["lead_id"]))
        )
        if not is_valid:
            return self.error(400)
        record = self.add(
            kind,
            title=title,
            body=fields.get("note") or fields.get("content", ""),
            email=fields.get("emails", [{"value": ""}])[0]["value"],
            phone=fields.get("phones", [{"value": ""}])[0]["value"],
            owner=None if kind == "note" else str(fields.get("owner_id", TOKEN_USER)),
            contact_id=person or None,
            fields=fields,
            **({"id": str(uuid.uuid4())} if kind == "lead" else {}),
        )
        return _ok(_shown(record), status=201 if kind == "lead" else 200)

    def _search(self, query):
        found = self._people_like(query)
        items = [{"item": {"id": int(p.id), "owner": p.owner and {"id": int(p.owner)}}} for p in found]
        return _ok({"items": items}, {"next_cursor": None})

    def _people_like(self, query):
        attribute, term = {"name": "title"}.get(query["fields"], query["fields"]), query["term"].lower()
        values = [(person, getattr(person, attribute).lower()) for person in self.listed("contact")]
        is_exact = query.get("exact_match") == "true"
        return [person for person, value in values if (term == value if is_exact else term in value)]

    def _list(self, kind, request):
        query, archived = request.query, request.path.endswith("/archived")
        records = self.listed(kind, contact_id=query["person_id"])
        records = [record for record in records if record.fields.get("is_archived", False) == archived]
        page, following = self.page(
            records, query.get("cursor" if kind == "task" else "start"), query.get("limit")
        )
        data, more = [_shown(record) for record in page], {"more_items_in_collection": bool(following)}
        if kind == "task":
            return _ok(data, {"next_cursor": following})
        return _ok(data or None, more if kind == "lead" else {"pagination": more})


def _ok(data, additional_data=None, *, status=200):
    return Answer(status, {"success": True, "data": data, "additional_data": additional_data})


def _shown(record):
    record_id = record.id if record.kind == "lead" else int(record.id)
    return {**record.fields, "id": record_id, "owner_id": record.owner and int(record.owner)}
