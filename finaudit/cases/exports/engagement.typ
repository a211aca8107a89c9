#import "/paper.typ": *

#show: paper.with(
  kind: "Engagement report", title: data.title, subtitle: data.subtitle, reference: data.reference,
  stamp: data.stamp, head: data.head,
)

#facts(data.subject)

#if data.self_reviewed > 0 {
  v(4pt)
  callout(colour: raises)[
    *Self-review.* In #data.self_reviewed of these cases the preparer also gave the approval, as the only person
    who worked the portfolio.
  ]
}

#section[Misstatements against materiality]
#callout(colour: if data.material { raises } else { accent }, text(weight: "semibold", data.verdict))
#block(above: 11pt, below: 12pt, facts(data.totals))
#if data.misstatements.len() > 0 {
  listing(
    ("Case", "Entity or area", "What is wrong", "Assertion", "Status", "Amount"), data.misstatements,
    widths: (auto, 1fr, 1.5fr, auto, auto, auto), numeric: (0, 5),
  )
  small[Overstatements are positive and understatements negative. The gross total ignores signs. #data.more.misstatements]
}

#if data.loose_ends.len() > 0 {
  subsection[Exceptions and projections that nobody has dealt with]
  list(..data.loose_ends.map(shown))
}

#section[What the cases found, by band at selection]
#listing(
  ("Band", "Cases", "Not closed", "Confirmed", "Cleared", "Inconclusive", "Share confirmed"), data.bands,
  numeric: (1, 2, 3, 4, 5, 6), empty: "No case was opened.",
)
#small[
  Cases are a targeted selection and not a sample, so these shares cannot be projected to other entities.
  A score is a reason to look, not a finding.
]

#section[Cases]
#listing(
  ("Case", "Entity", "Band", "Conclusion", "Submitted", "Approved"), data.cases,
  widths: (auto, 1fr, auto, auto, 30mm, 30mm), numeric: (0,), empty: "No case was opened.",
)
#if data.more.cases != "" { small(data.more.cases) }

#if data.dismissals.len() > 0 {
  section[Flagged entities that were dismissed without a case]
  listing(("Entity", "Band", "Reason", "Dismissed"), data.dismissals, widths: (1fr, auto, 2fr, 30mm))
  if data.more.dismissals != "" { small(data.more.dismissals) }
}

#block(breakable: false, above: 17pt, {
  section[Seal]
  signatures(data.signatures)
})

#if data.addenda.len() > 0 {
  section[Addenda after the seal]
  listing(("Who and when", "Why", "Addition"), data.addenda, widths: (34mm, 1fr, 2fr))
}
