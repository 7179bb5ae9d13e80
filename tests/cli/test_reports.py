import csv
import zipfile
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook

from triage.cli import terminal

FORMULAS = [
    "=1+1 and more",
    "+cmd and more",
    "-2 and more words",
    "@SUM(A1) and more",
    "{=1+1}",
    " =1+1 more",
]
DESIGNED_FIELDS = """
    id external_id origin sender_email contact_email contact_name subject text received_at outcome reason
    intent confidence other_intents urgency summary evidence language company phone suggested_action
    decided_by actions
""".split()


def test_an_export_line_has_the_documented_fields_and_the_extra_columns(triage, inbox):
    triage("run", inbox({"message": "Met at the fair.", "Stand": "B4"}), "--intent", "sales")

    [line] = triage("export").lines

    assert set(DESIGNED_FIELDS) <= set(line)
    assert {"name", "tier", "status", "owner", "url"} <= set(line["actions"][0])
    assert (line["origin"], line["extra"]) == ("inbox.jsonl, line 1", {"Stand": "B4"})
    assert triage("export", "--outcome", "review").lines == []


def test_a_csv_opens_in_excel_with_accents_and_no_formula(triage, inbox):
    triage("ingest", inbox(*({"message": text, "=Ação": text} for text in FORMULAS)))

    triage("export", "--output", "out.csv", "--semicolons")

    rows = list(csv.reader(Path("out.csv").read_text("utf-8-sig").splitlines(), delimiter=";"))
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert (len(rows), rows[0][-1]) == (len(FORMULAS) + 1, "'=Ação")
    assert [cell for row in rows for cell in row if cell.lstrip().startswith(tuple("=+-@"))] == []


def test_a_workbook_keeps_such_text_as_it_is(triage, inbox):
    triage("ingest", inbox(*FORMULAS))

    triage("export", "--output", "out.xlsx")

    header, *rows = CalamineWorkbook.from_path("out.xlsx").get_sheet_by_index(0).to_python()
    assert [row[header.index("text")] for row in rows] == [text.strip() for text in FORMULAS]
    assert b"<f" not in zipfile.ZipFile("out.xlsx").read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize(
    "command", [["show", "1"], ["review", "list"], ["review", "--by", "ana"], ["events"]]
)
def test_control_characters_and_markup_never_act_in_the_terminal(triage, inbox, command):
    nasty = "\x1b]0;owned\x07\x1b[2J[bold]x\x9b\u202e"
    row = {"email": "", "phone": "11 95550-0142", "message": nasty, "subject": nasty, nasty: nasty}
    triage("ingest", inbox(row, name="in\x1b[2Jbox.jsonl"))

    ran = triage(*command, keys="fq")

    assert not set("\x1b\x07\x9b\u202e") & set(ran.out + ran.err)
    assert "[bold]x" in ran.out or command == ["events"]


def test_events_can_start_from_a_moment(triage, inbox):
    triage("ingest", inbox("Preço?"))

    assert [event["event"] for event in triage("events", "--since", "1h", "--json").json] == [
        "received",
        "decided",
    ]
    assert triage("events", "--since", "2199-01-01", "--json").json == []
    assert triage("events", "--since", "soon").status == 2


def test_reading_commands_create_no_database(triage):
    for command in (["export"], ["events"], ["jobs", "list"], ["review", "list"], ["status"]):
        assert triage(*command).status == 0

    assert list(Path().iterdir()) == []


def test_a_summary_adds_up_by_intent_and_by_month(triage, inbox):
    dated = [{"message": "Met at the fair.", "date": day} for day in ("2024-01-05", "2024-02-05")]
    triage("run", inbox(*dated), "--intent", "sales")
    triage("ingest", inbox({"message": "?", "date": "2024-02-06"}))

    triage("export", "--output", "out.xlsx", "--summary")

    header, *rows = CalamineWorkbook.from_path("out.xlsx").get_sheet_by_name("Summary").to_python()
    totals = [(row[0], row[1], row[header.index("Accepted")]) for row in rows if isinstance(row[1], float)]
    assert totals[:3] == [("sales", 2, 2), ("(no intent)", 1, 0), ("Total", 3, 2)]
    assert totals[3:] == [("2024-01", 1, 1), ("2024-02", 2, 1), ("Total", 3, 2)]


@pytest.mark.parametrize("flags", [["--output", "out.xls"], ["--output", "out.csv", "--summary"]])
def test_a_file_that_would_not_be_what_was_asked_for_is_refused(triage, flags):
    ran = triage("export", *flags)

    assert (ran.status, ".xlsx" in ran.err, list(Path().iterdir())) == (2, True, [])


def test_search_finds_a_deal_whatever_its_accents_or_outcome(triage, inbox):
    triage("ingest", inbox("Another buyer's words.", {"message": "Oi", "company": "Café São João"}))

    assert [(found["id"], found["outcome"]) for found in triage("search", "sao", "JOAO", "--json").json] == [
        (2, "review")
    ]
    assert "`triage show 2`" in triage("search", "cafe").out
    assert triage("search", "cafe", "--outcome", "accepted").out == "No message has all those words.\n"


def test_a_terminal_breaks_a_message_between_words(triage, inbox, monkeypatch):
    monkeypatch.setattr(terminal.out, "width", 80)
    triage("ingest", inbox("Wonderful " * 30))

    lines = [line for line in triage("show", "1").out.splitlines()[1:] if line.startswith("Wonderful")]

    assert [len(line.split()) for line in lines] == [8, 8, 8, 6]


def test_a_row_takes_one_line_of_a_narrow_terminal(triage, inbox, monkeypatch):
    monkeypatch.setattr(terminal.out, "width", 80)
    long = {"email": f"{'long.' * 9}name@client.example", "message": "Please quote fifty seats. " * 3}
    triage("run", inbox(long), "--intent", "sales")
    triage("review", "reopen", "1")

    for command in (["review", "list"], ["search", "quote"]):
        _header, _rule, row, *rest = triage(*command).out.splitlines()
        assert (len(row) <= 80, "long.long" in row, "sales" in row, any(rest[:1])) == (
            True,
            True,
            True,
            False,
        )
