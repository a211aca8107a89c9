"""Generated annual reports for generated companies. Which of them disclose what is left to chance."""

import numpy as np
import pandas as pd

from finaudit.demo.companies import INDUSTRY, KEY, PERIOD

# fmt: off
_SUBJECTS = {
    "Manufacturing": "castings, tooling, machining, steel, assembly, warranty claims, factory shifts, scrap, "
                     "welding, prototypes, resin, bearings",
    "Retail": "stores, footfall, markdowns, apparel, checkouts, loyalty cards, shrinkage, merchandise, "
              "online baskets, shop refits, groceries, vouchers",
    "Wholesale": "warehouses, pallets, distributors, rebates, depots, bulk orders, resellers, catalogues, "
                 "forklifts, consignments, importers, cartons",
    "Software": "subscriptions, licences, cloud hosting, renewals, developers, churn, integrations, "
                "releases, servers, analytics, encryption, onboarding",
    "Construction": "tenders, subcontractors, sites, concrete, retentions, bridges, housing, cranes, "
                    "scaffolding, surveys, foundations, permits",
    "Transport": "freight, diesel, drivers, routes, trailers, tolls, containers, haulage, ports, fleet, "
                 "terminals, cargo",
    "Utilities": "tariffs, grid, turbines, substations, meters, outages, reservoirs, pipelines, households, "
                 "transmission, regulators, electricity",
}
_SENTENCES = (
    "Our work on {} and {} went well, and we are pleased with the progress in {}.",
    "Spending on {} was reviewed by the board, together with {} and {}.",
    "Delays in {} and weaker {} had an adverse effect on {}.",
    "We believe that {} may fluctuate next year, depending on {} and {}.",
    "New targets were set for {}, {} and {}.",
    "Management watches {} closely, since it drives both {} and {}.",
    "A long-term plan for {} has been approved, and will be followed by plans for {} and {}.",
    "Results from {} improved, while {} and {} stayed level.",
)
_CLEAN = (
    "Management has not identified any material weakness in internal control. If we identify a material "
    "weakness in the future, investors could lose confidence."
)
_DOUBT = "These losses raise substantial doubt about our ability to continue as a going concern."
_OTHERS = (
    "We identified a material weakness in our controls over the recording of revenue.",
    "We have restated our previously issued financial statements to correct errors in inventory.",
    "In March we dismissed our independent auditor, and engaged another firm.",
    "Our auditor issued a qualified opinion, because it could not observe the count of inventory.",
)
# fmt: on
_FORM = (
    "Generated report. The company does not exist.\n\nItem 7. Management's Discussion and Analysis\n\n{}\n\n"
    "Item 8. Financial Statements\n\n{}"
)
_MISFILED = 50


def generate_reports(table: pd.DataFrame, *, sentences: int = 36, seed: int = 0) -> list[str]:
    """One for each row of `Companies.table`. Every fiftieth company writes of another industry."""
    rng, trades = np.random.default_rng(seed), list(_SUBJECTS)
    reports, last_key, companies = [], None, 0
    for key, industry, equity, year in table[[KEY, INDUSTRY, "Equity", PERIOD]].itertuples(index=False):
        if key != last_key:
            companies, last_key, body = companies + 1, key, [""] * sentences
            trade = trades[trades.index(industry) - (companies % _MISFILED == 0)]
            subjects, liking = _SUBJECTS[trade].split(", "), rng.dirichlet([3] * 12)
        for at in np.flatnonzero((rng.random(sentences) < rng.uniform(0.05, 0.3)) | (not body[0])):
            chosen = rng.choice(len(subjects), 3, replace=False, p=liking)
            body[at] = _SENTENCES[rng.integers(len(_SENTENCES))].format(*(subjects[each] for each in chosen))
        made = [_DOUBT] * (equity < 0) + [sentence for sentence in _OTHERS if rng.random() < 0.012]
        reports.append(_FORM.format(f"This review covers {year}. {' '.join(body)}", " ".join(made) or _CLEAN))
    return reports
