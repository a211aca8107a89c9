#import "/paper.typ": *

#show: paper.with(
  title: data.title, subtitle: data.subtitle, reference: data.reference, stamp: data.stamp, head: data.head,
)
#let briefly(rows) = listing(
  ("Case", "Area", "What is wrong", "Status", "Amount"), rows, widths: (auto, auto, 1fr, auto, auto), numeric: (4,),
)

#callout(colour: if data.material { raises } else { accent }, text(weight: "semibold", data.verdict))
#if data.reassessment != "" { callout(colour: raises, data.reassessment) }
#block(above: 11pt, below: 12pt, facts(data.totals))

#if data.loose_ends.len() > 0 {
  section[Exceptions and projections that nobody has dealt with]
  list(..data.loose_ends.map(shown))
}

#section[Effect on the figures]
#listing(data.header.map(label => [#label]), data.effects, numeric: range(1, data.header.len()))
#small[Each column of corrections shows what they add to the figure. No effect on tax is worked out.]

#section[Misstatements]
#for (n, each) in data.misstatements.enumerate(start: 1) { misstatement([#n.], each) }
#if data.more > 0 { small[#data.more more are in the cases' working papers. The totals count them all.] }
#if data.lone.len() > 0 {
  subsection[Amounts without lines, which are on no account]
  briefly(data.lone)
} else if data.misstatements.len() == 0 { data.verdict }

#section[Last year's uncorrected items]
#data.about_last_year
#if data.last_year.len() > 0 { briefly(data.last_year) }

#if data.moved.len() > 0 { section[What has moved since it was signed] }
#for each in data.moved {
  subsection(shown(each.case))
  listing(("Account", "Moved, debits positive", "Of which booked corrections"), each.rows, numeric: (1, 2))
  if each.count > each.rows.len() { small[These are the largest of #each.count accounts.] }
}
