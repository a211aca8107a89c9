"""`finaudit reports`: the style, topics, change and disclosures of annual reports."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from finaudit.cli.proof import answers_of, print_proof, reading_file
from finaudit.cli.reading import add_reading_arguments, observations_in, table_in
from finaudit.cli.texts import add_text_arguments, corpus_of
from finaudit.readers.report import Report
from finaudit.readers.reports.reading import (
    Reports,
    open_documents,
    read_column,
    read_documents,
    text_column,
)
from finaudit.spreadsheets import save_frame
from scoring.text.corpus import Corpus
from scoring.text.disclosures import DISCLOSURES
from scoring.text.industries import IndustryTopics, industries_of
from scoring.text.measures import TEXT_MEASURES
from scoring.text.topics import Topics
from scoring.words import counted

_SHOWN = 20


def add_arguments(parser: ArgumentParser) -> None:
    add_reading_arguments(parser)
    add_text_arguments(parser)
    parser.add_argument("--out", metavar="F", type=Path, required=True, help="result, as .csv or .xlsx")


def run(args: Namespace) -> None:
    with reading_file(args.file):
        reports, identity, industries = _documents(args) or _column(args)
    corpus = corpus_of(reports, args)
    found = corpus.measures.astype(dict.fromkeys(("words", *DISCLOSURES), "Int64"))
    if topics := Topics.learn(corpus.profiles, corpus.keys):
        shares = topics.shares(corpus.profiles)
        found = found.join(pd.DataFrame(shares, columns=[f"topic_{n + 1}" for n in range(len(topics))]))
        if industries and any(industries):
            usual = IndustryTopics.learn(shares, corpus.keys, industries)
            found["distance_from_industry"] = usual.distances(shares, industries)
    for name in DISCLOSURES:
        found[f"{name}_sentence"] = [profile.disclosures.get(name, "") for profile in corpus.profiles]
    found.index = pd.Index([text.position for text in reports.texts])
    formats = {name: "0.0%" if each.is_share else "#,##0.0" for name, each in TEXT_MEASURES.items()}
    save_frame(pd.concat([identity, found.reindex(identity.index)], axis=1), args.out, formats)
    print(f"Wrote {args.out}: {counted(len(corpus), 'report')}.", *_summary(corpus, topics), sep="\n")


def _documents(args: Namespace) -> tuple[Reports, pd.DataFrame, list[str]] | None:
    if args.text:
        return None
    with open_documents(args.file) as documents:
        if not documents:
            return None
        reports = read_documents(documents, answers_of(args))
    print_proof(args.file, _proof(Report(), reports))
    alone = args.entity if len(reports.texts) == 1 else None
    rows = [(alone or text.key, text.end and text.end.isoformat(), text.name) for text in reports.texts]
    key = reports.filings[0][1].register if reports.filings else "entity"
    identity = pd.DataFrame(rows, [text.position for text in reports.texts], [key, "period", "name"], object)
    return reports, identity, []


def _column(args: Namespace) -> tuple[Reports, pd.DataFrame, list[str]]:
    table = table_in(args)
    column = table[args.text].name if args.text else text_column(table, answers_of(args))
    observations = observations_in(table.without(column), args)
    reports = read_column(table, column, observations)
    print_proof(args.file, _proof(observations.report, reports))
    industries = np.array(industries_of(observations.dataset), object)
    return reports, observations.identity, industries[[text.position for text in reports.texts]].tolist()


def _proof(report: Report, reports: Reports) -> Report:
    report.facts += reports.facts
    for finding in reports.findings:
        report.add(finding)
    return report


def _summary(corpus: Corpus, topics: Topics | None) -> Iterator[str]:
    if topics:
        yield "Topics, by their weightiest words:"
        yield from (f"  topic_{number}: {name}" for number, name in enumerate(topics.names, 1))
    else:
        yield "There are no topics: they are learnt from the texts of four entities or more."
    for name, disclosure in DISCLOSURES.items():
        made = [
            (key, p.disclosures[name])
            for key, p in zip(corpus.keys, corpus.profiles, strict=True)
            if name in p.disclosures
        ]
        yield f"{disclosure.label}: found in {counted(len(made), 'report') if made else 'none'}."
        yield from (f"  {key}: “{sentence}”" for key, sentence in made[:_SHOWN])
