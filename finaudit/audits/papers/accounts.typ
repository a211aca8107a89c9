#import "/paper.typ": *

#show: paper.with(
  title: data.title, subtitle: data.subtitle, reference: data.reference, stamp: data.stamp, head: data.head,
)

#facts(data.subject)

#section[Materiality]
#listing(
  ("Set by", "Benchmark and rationale", "Overall", "Performance", "Clearly trivial"), data.materiality,
  widths: (28mm, 1fr, auto, auto, auto), numeric: (2, 3, 4), empty: "None was set from a benchmark.",
)
#if data.materiality.len() > 1 { small[The first is in force.] }

#section[The statements by area]
#if data.difference != "" { callout(colour: raises)[Debits less credits are #data.difference, so the books do not balance.] }
#listing(
  ("Area", "Last year", "This year", "Movement", "Adjustments", "Final"), data.statements,
  widths: (1fr, auto, auto, auto, auto, auto), numeric: (1, 2, 3, 4, 5),
)
#small[
  Debits are positive, so a profit is negative. Adjustments are the corrected misstatements that the trial balance
  does not hold yet. The lead schedules list every account.
]

#section[The first accounts of the ranking]
#listing(("Rank", "Account", "Balance", "Reasons"), data.ranked, widths: (auto, 1fr, auto, 2.4fr), numeric: (0, 2))
#small[Ranked against a materiality of #data.against. A reason to look is not a finding.]

#section[Explanations]
#listing(
  ("Account", "Movement", "Explanation"), data.explained, widths: (1fr, auto, 2.4fr), numeric: (1,),
  empty: "No movement was explained.",
)
#if data.more > 0 { small[The lead schedules hold #data.more more.] }
