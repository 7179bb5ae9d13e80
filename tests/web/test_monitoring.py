import pytest
from fastapi.testclient import TestClient
from prometheus_client.parser import text_string_to_metric_families

from triage.core.errors import StoreUnavailable, TemporaryFailure
from triage.web.app import create_app

BEARER = {"Authorization": "Bearer s3cret"}


def client_of(pipeline):
    return TestClient(create_app(pipeline.runtime), base_url="http://localhost:3000")


def test_healthz_is_one_word_that_follows_the_alerts(pipeline):
    client = client_of(pipeline)

    def health(path="/healthz"):
        response = client.get(path)
        return response.status_code, response.json()

    pipeline.process(message="Hi")
    pipeline.clock.advance(days=2)
    pipeline.ingest(pipeline.lead())
    assert health() == (200, {"status": "ok"})

    pipeline.clock.advance(hours=1)
    assert health() == (503, {"status": "action_required"})
    assert client.head("/healthz").status_code == 503
    assert health("/healthz?only=database") == (200, {"status": "ok"})

    pipeline.work()
    assert health() == (200, {"status": "ok"})


def test_a_database_that_is_away_is_503_and_its_name_is_not_told(make_pipeline, monkeypatch):
    pipeline = make_pipeline(metrics_token="s3cret")
    client = client_of(pipeline)

    def away():
        raise StoreUnavailable("The database private.db cannot be used.")

    monkeypatch.setattr(pipeline.db, "read", away)

    for path in ("/healthz", "/healthz?only=database", "/metrics"):
        response = client.get(path, headers=BEARER)
        assert response.status_code == 503 and "private" not in response.text


def test_metrics_are_off_without_a_token(pipeline):
    assert client_of(pipeline).get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404


@pytest.mark.parametrize("header", [b"", b"Bearer", b"Bearer wrong", b"Basic s3cret", "Bearer é".encode()])
def test_metrics_refuse_any_other_token(make_pipeline, header):
    client = client_of(make_pipeline(metrics_token="s3cret"))

    response = client.get("/metrics", headers={"Authorization": header})

    assert response.status_code == 401 and "triage_" not in response.text


def test_a_rotated_token_needs_no_restart(make_pipeline, tmp_path):
    file = tmp_path / "token"
    file.write_text("old\n")
    client = client_of(make_pipeline(metrics_token_file=file))
    assert client.get("/metrics", headers=BEARER).status_code == 401

    file.write_text("s3cret\n")

    assert client.get("/metrics", headers=BEARER).status_code == 200


def test_metrics_are_the_status_in_prometheus_format(make_pipeline):
    pipeline = make_pipeline(metrics_token="s3cret")
    pipeline.process(), pipeline.process(message="Hi")
    pipeline.model.will_fail(TemporaryFailure("It did not answer.", error_class="timeout"))
    pipeline.process()

    response = client_of(pipeline).get("/metrics", headers=BEARER)

    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(response.text)
        for sample in family.samples
    }
    expected = {
        ("triage_messages", "accepted"): 1,
        ("triage_jobs", "retry_scheduled"): 1,
        ("triage_alerts", "action_required"): 0,
        ("triage_alert", "retrying:classify", "info"): 1,
        ("triage_service_up", "service", "model"): 1,
        ("triage_recent_errors_by_class", "timeout"): 1,
        ("triage_human_review_ratio",): 0.5,
    }
    assert expected.items() <= samples.items()
    assert ("triage_median_recovery_seconds",) not in samples
    assert response.headers["content-type"].startswith("text/plain; version=0.0.4")
