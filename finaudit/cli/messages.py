"""The --messages option of `finaudit rank`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from finaudit.cli.proof import answers_of, print_proof, reading_file
from finaudit.errors import UserError
from finaudit.readers.messages.fields import MessageMapping
from finaudit.readers.observations.mapping import ColumnRole
from finaudit.readers.observations.reading import Observations
from finaudit.readers.questions import answers_in
from finaudit.readers.report import Fact
from scoring.dataset import Dataset


def add_message_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("people's mail")
    group.add_argument("--messages", metavar="FILE", type=Path, help="a CSV, an mbox or a ZIP of .eml files")
    group.add_argument(
        "--time-zone",
        metavar="NAME",
        default="UTC",
        help="where they work, such as Europe/London (default: UTC)",
    )


def dataset_with_messages(args: Namespace, observations: Observations) -> Dataset:
    """The dataset, with the messages if any were given. Their report goes to standard error."""
    dataset = observations.dataset
    if not args.messages:
        return dataset
    from finaudit.readers.messages.reading import read_messages
    from scoring.people.mail import address_book, with_mail

    if not (book := address_book(dataset.keys, observations.emails)):
        raise UserError(f"{args.file} needs a column of email addresses, to match messages to people.")
    with reading_file(args.messages, "messages"):
        answers = answers_in(answers_of(args), "messages")
        mapping = MessageMapping(zone=args.time_zone, date_order=args.date_order, answers=answers)
        found = read_messages(args.messages, mapping=mapping)
    matched = {book[address] for address in found.messages.addresses if address in book}
    if not matched:
        raise UserError(f"No email address in {args.file} appears in {args.messages}.")
    if dataset.period_end is not None and not found.counts.zoned + found.counts.in_zone:
        raise UserError(
            "The messages have no dates, so they cannot be placed in the periods. Leave out --period."
        )
    report = found.report
    report.facts.append(Fact("People in the messages", f"{len(matched):,} of {dataset.keys.nunique():,}"))
    print_proof(args.messages, report)
    return with_mail(dataset, found.messages, book, observations.mapping.name_of(ColumnRole.OUTCOME) or "")
