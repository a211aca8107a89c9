import gzip
import re
import zipfile

import numpy as np
import pandas as pd
import pytest

from finaudit.readers.messages.fields import MessageMapping
from finaudit.readers.messages.reading import read_message_records, read_messages
from finaudit.readers.questions import Unsettled
from scoring.errors import DataError
from scoring.people.messages import Copy

FIRST = """Message-ID: <1@x.org>
From: =?utf-8?q?M=C3=BCller=2C_Ann?= <Ann@X.org>
To: "Bo, B" <bo@x.org>,
 cy@x.org
Date: Mon, 4 Mar 2024 20:30:00 -0500 (EST)
Subject: To: no@x.org
{bcc}
From here on it is the body.
To: never@x.org
"""
SECOND = """From: =?utf-8?b?Qm8gPGJvQHgub3JnPg==?=
Cc: ann@x.org
Message-Id: <2@x.org>
Date: 5 Mar 2024 09:00 GMT

"""
COPIES = [FIRST.format(bcc=""), FIRST.format(bcc="Bcc: di@y.org\n"), SECOND]
MBOX = "".join(f"From someone Mon Mar  4 09:00:00 2024\n{text}\n" for text in COPIES)
LISTS = """Message ID,Sent,From,To,Cc,Bcc,Subject
<1@x.org>,2024-03-04T20:30:00-05:00,"Müller, Ann <Ann@X.org>","bo@x.org, cy@x.org",,di@y.org,Hello
2@x.org,2024-03-05T09:00:00Z,bo@x.org,,Ann <ann@x.org>,,Hello
"""
DELIVERIES = """Received,SenderAddress,RecipientAddress,RecipientType,Subject,MessageId
"Mon, 4 Mar 2024 20:30:00 EST",ann@x.org,bo@x.org,To,Hello,<1@x.org>
"Mon, 4 Mar 2024 20:30:07 EST",ann@x.org,cy@x.org,To,Hello,<1@x.org>
"Mon, 4 Mar 2024 20:30:02 EST",ann@x.org,di@y.org,Bcc,Hello,<1@x.org>
"Tue, 5 Mar 2024 09:00:00 GMT",bo@x.org,ann@x.org,Cc,Hello,<2@x.org>
"""
EXPECTED = [
    ("ann@x.org", "2024-03-05T01:30:00", -300, {"bo@x.org": "TO", "cy@x.org": "TO", "di@y.org": "BCC"}),
    ("bo@x.org", "2024-03-05T09:00:00", 0, {"ann@x.org": "CC"}),
]


def listed(messages):
    names = messages.addresses
    deliveries = list(zip(messages.delivered, messages.recipients, messages.copies, strict=True))
    rows = (
        (names[sender], str(time), offset, {names[r]: Copy(c).name for m, r, c in deliveries if m == number})
        for number, (sender, time, offset) in enumerate(
            zip(messages.senders, messages.times, messages.offsets, strict=True)
        )
    )
    return sorted(rows, key=repr)


@pytest.fixture
def read(tmp_path):
    def run(content, **options):
        path = tmp_path / "file"
        if isinstance(content, dict):
            with zipfile.ZipFile(path, "w") as archive:
                for name, text in content.items():
                    archive.writestr(name, text)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_messages(path, **options)

    return run


@pytest.mark.parametrize(
    "content",
    [
        MBOX,
        MBOX.replace("\n", "\r\n"),
        MBOX.replace("\n", "\r"),
        "#Software: Microsoft Exchange Server\n#Fields: " + DELIVERIES.replace("Received", "date-time"),
        "\ufeff" + MBOX,
        gzip.compress(MBOX.encode()),
        {"Takeout/all.mbox": MBOX, "index.html": "<html>"},
        {f"box{n}/mail.eml": text for n, text in enumerate(COPIES)},
        LISTS,
        LISTS.encode("utf-16"),
        {"export.csv": LISTS},
        DELIVERIES,
    ],
    ids=range(12),
)
def test_every_format_gives_the_same_messages(read, content):
    messages = read(content).messages
    assert listed(messages) == EXPECTED
    assert messages.ids.tolist() == read(LISTS).messages.ids.tolist()


def test_records_read_as_files_do_but_refuse_what_a_file_sets_aside():
    first = {
        "from": "Ann@x.org",
        "to": ["bo@x.org", "cy@x.org"],
        "bcc": "di@y.org",
        "time": "2024-03-04T20:30:00-05:00",
    }
    assert listed(read_message_records([first]).messages) == EXPECTED[:1]
    for fault in ({"from": ""}, {"time": "soon"}):
        with pytest.raises(DataError, match="number 2"):
            read_message_records([first, first | fault])


def test_the_report_counts_each_thing_that_was_handled(read):
    dates = ["", "Date: soon\n", "Date: 1 Jan 1970 00:00:01 +0000\n", "Date: 1 Jan 2190 10:00 +0000\n"]
    odd = [f"From: a@x.org\nTo: Unknown\nMessage-ID: <{n}@y>\n{date}" for n, date in enumerate(dates)]
    texts = [*COPIES, *odd, "To: a@x.org\nDate: 5 Mar 2024 09:00 GMT\n"]
    report = read({f"{n}.eml": text for n, text in enumerate(texts)} | {"notes.txt": "Hello"}).counts
    assert (report.messages, report.repeated_messages, report.respelt, report.other_files) == (6, 1, 3, 1)
    tallies = report.undated, report.unreadable, report.absurd, report.unnamed, report.no_sender
    assert [tally.rows for tally in tallies] == [(4,), (5,), (6, 7), (4, 5, 6, 7), (8,)]


@pytest.mark.parametrize(
    ("heading", "written", "utc", "offset"),
    [
        ("time", "2024-07-01 09:00", "2024-07-01T13:00:00", -240),
        ("time", "2024-01-02 09:00", "2024-01-02T14:00:00", -300),
        ("time", "2024-07-01T13:00:00Z", "2024-07-01T13:00:00", -240),
        ("origin_timestamp_utc", "2024-07-01T13:00:00.0000000", "2024-07-01T13:00:00", -240),
        ("time", "2024-07-01 09:00 +0530", "2024-07-01T03:30:00", 330),
        ("time", "2024-11-03 01:30", "2024-11-03T06:30:00", -300),
        ("date,time", "7/13/2024,9:00 AM", "2024-07-13T13:00:00", -240),
    ],
)
def test_times_are_placed_on_the_senders_clock(read, heading, written, utc, offset):
    found = read(f"from,to,{heading}\na@x.org,b@x.org,{written}\n", zone="America/New_York")
    assert listed(found.messages)[0][1:3] == (utc, offset)


def test_an_ambiguous_date_is_asked_about(read):
    text = "from,to,date\na@x.org,b@x.org,03/04/2024 10:00\n"
    with pytest.raises(Unsettled):
        read(text)
    assert listed(read(text, date_order="dmy").messages)[0][1] == "2024-04-03T10:00:00"


def test_without_ids_the_second_tells_messages_apart_and_a_bare_date_does_not(read):
    rows = "from,to,date\n" + "a@x.org,b@x.org,{0}\na@x.org,c@x.org,{0}\n" * 2
    assert [len(read(rows.format(when)).messages) for when in ("2024-03-04 10:00:01", "2024-03-04")] == [1, 4]


def test_a_heading_that_begins_like_an_mbox_is_still_a_heading(read):
    assert listed(read("From Address,To\na@x.org,b@x.org\n").messages)[0][3] == {"b@x.org": "TO"}


def test_a_trace_with_a_status_for_each_recipient(read):
    text = 'sender_address,recipient_status\na@x.org,"b@x.org##Receive, Deliver;c@x.org##Receive, Fail"\n'
    assert listed(read(text).messages)[0][3] == {"b@x.org": "TO"}


def test_a_trace_with_a_row_for_each_recipient_leaves_out_those_that_failed(read):
    rows = [
        f"a@x.org,{who}@x.org,2024-03-04 10:00:01,{how}\n"
        for who, how in (("b", "Delivered"), ("c", "Failed"))
    ]
    found = read("SenderAddress,RecipientAddress,Received,Status\n" + "".join(rows))
    assert [message[3] for message in listed(found.messages)] == [{"b@x.org": "TO"}]
    assert "Deliveries that failed: 1. Left out." in [each.message for each in found.report.findings]


def test_a_zone_of_minus_nothing_is_utc(read):
    found = read("From: a@x.org\nTo: b@x.org\nDate: 1 Jul 2024 13:00 -0000\n", zone="America/New_York")
    assert listed(found.messages)[0][1:3] == ("2024-07-01T13:00:00", -240)


@pytest.mark.parametrize(
    "body",
    [
        "From 9:00 to 10:30 we meet.\nTo: never@x.org",
        "From Ann\nFrom: never@x.org\nTo: never@x.org",
        "From ann@x.org Mon Mar  4 09:00:00 2024\nis what the log said.",
    ],
)
def test_a_line_of_a_body_that_begins_with_from_starts_no_message(read, body):
    found = read(MBOX.replace("From here on it is the body.", body))
    assert listed(found.messages) == EXPECTED
    assert not found.counts.no_sender.count


def test_columns_can_be_chosen_and_the_report_quotes_no_cell(read):
    mapping = MessageMapping({"sender": "Who", "to": "Whom"})
    found = read("Who,Whom,Subject\na@x.org,b@x.org,Secret\n", mapping=mapping)
    assert listed(found.messages)[0][3] == {"b@x.org": "TO"}
    assert not re.search("Secret|x.org", str(found.report.to_json()))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "empty"),
        ("from,to\nAnn,Bo\n", "No message in the file has a sender's"),
        ({"Secret.msg": "x", "Plans.msg": "y"}, "holds no .eml files"),
        (gzip.compress(MBOX.encode())[:-20], "damaged"),
    ],
    ids=range(4),
)
def test_a_file_without_messages_is_refused(read, content, words):
    with pytest.raises(DataError, match=words):
        read(content)


def test_the_dated_enron_deliveries(shared_data):
    path = shared_data / "enron" / "dated_deliveries.csv.gz"
    rows, found = pd.read_csv(path), read_messages(path)
    assert len(found.messages) == len(rows.drop_duplicates(["time", "sender"]))
    assert found.counts.deliveries == len(rows.drop_duplicates(["time", "sender", "recipient"]))
    assert found.counts.absurd.count == 174
    assert np.nanmin(found.messages.times) > np.datetime64("1998")
