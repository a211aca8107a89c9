"""`finaudit reports`: the style, topics, change and disclosures of annual reports."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from finaudit.cli.reading import add_reading_arguments
from finaudit.cli.texts import add_text_arguments, corpus_of, read_reports, read_with_texts
from finaudit.readers.reports.reading import Reports
from finaudit.spreadsheets import save_frame
from scoring.errors import DataError
from scoring.results.words import counted
from scoring.text.corpus import Corpus
from scoring.text.disclosures import DISCLOSURES
from scoring.text.industries import IndustryTopics, industry_names
from scoring.text.measures import TEXT_MEASURES
from scoring.text.topics import Topics

_SHOWN = 20


def add_arguments(parser: ArgumentParser) -> None:
    add_reading_arguments(parser)
    add_text_arguments(parser)
    parser.add_argument("--out", metavar="F", type=Path, required=True, help="result, as .csv or .xlsx")


def run(args: Namespace) -> None:
    reports, identity, industries = _documents(args) or _column(args)
    corpus = corpus_of(reports, args)
    found = corpus.measures.astype(dict.fromkeys(("words", *DISCLOSURES), "Int64"))
    if topics := Topics.learn(corpus.profiles, corpus.keys):
        shares = topics.shares(corpus.profiles)
        found = found.join(pd.DataFrame(shares, columns=[f"topic_{n + 1}" for n in range(len(topics))]))
        if any(industries):
            usual = IndustryTopics.learn(shares, corpus.keys, industries)
            found["distance_from_industry"] = usual.distances(shares, industries)
    for name in DISCLOSURES:
        found[f"{name}_sentence"] = [profile.disclosures.get(name, "") for profile in corpus.profiles]
    found.index = pd.Index([text.position for text in reports.texts])
    formats = {name: "0.0%" if each.is_share else "#,##0.0" for name, each in TEXT_MEASURES.items()}
    save_frame(pd.concat([identity, found.reindex(identity.index)], axis=1), args.out, formats)
    print(f"Wrote {args.out}: {counted(len(corpus), 'report')}.", *_summary(corpus, topics), sep="\n")


def _documents(args: Namespace) -> tuple[Reports, pd.DataFrame, list[str]] | None:
    if args.text or not (reports := read_reports(args)):
        return None
    if args.period and (len(reports.texts) > 1 or reports.texts[0].end):
        raise DataError("--period names a table's column, or the period of one report without tags.")
    alone = args.entity if len(reports.texts) == 1 else None
    rows = [
        (alone or text.key, text.end.isoformat() if text.end else args.period, text.name)
        for text in reports.texts
    ]
    key = reports.filings[0][1].register if reports.filings else "entity"
    identity = pd.DataFrame(rows, [text.position for text in reports.texts], [key, "period", "name"], object)
    return reports, identity, []


def _column(args: Namespace) -> tuple[Reports, pd.DataFrame, list[str]]:
    observations, reports = read_with_texts(args)
    if reports is None:
        raise DataError("The file is no report, and no column holds long text. Name one with --text COL.")
    industries = industry_names(observations.dataset)
    return reports, observations.identity, [industries[text.position] for text in reports.texts]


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
