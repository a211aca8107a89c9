#import "/paper.typ": *

#show: paper.with(
  title: data.title, kind: "Model card", subtitle: data.subtitle, reference: data.reference,
  stamp: data.stamp, head: data.head,
)

#let figures(found) = listing(found.header, found.rows, numeric: range(1, found.header.len()))

#callout(text(weight: "semibold", data.headline))
#for warning in data.warnings { callout(colour: raises, warning) }

#section[What a score means]
#for sentence in data.purpose.filter(sentence => sentence != "") { par(shown(sentence)) }
#if data.bands != none {
  block(above: 10pt, facts(data.bands + (("Bands set by", if data.saved_bands { "A manager" } else { "The run" }),)))
}

#section[Use and limits]
- It orders entities for review. A score is a reason to look, not a finding, and a low score is no assurance.
- It rests on this portfolio's figures as they were imported, and may not hold for other entities or times.
- A reason says what moved the score, which need not be a cause.
  #if data.exact [Reasons are exact, and add up to the score.]

#if data.split != none {
  section[Validation]
  par(data.split)
  for found in data.tables {
    subsection(found.title)
    figures(found)
  }
}

#if data.backtest != none {
  section[Against the outcomes that arrived later]
  figures(data.backtest)
}

#if data.importance.len() > 0 {
  section[What drives the scores]
  let most = calc.max(data.importance.first().last(), 0.001)
  listing(
    ("Driver (related columns count as one)", "Share", ""),
    data.importance.map(((label, share, size)) => (label, share, box(width: 100% * size / most, height: 6pt, fill: accent))),
    widths: (2fr, auto, 1fr), numeric: (1,),
  )
}

#for use in data.signs {
  section(use.title)
  figures(use.computed)
  if use.missing.len() > 0 {
    subsection[Not computed]
    list(..use.missing.map(shown))
  }
}

#if data.left_out.len() > 0 {
  section[Columns left out]
  list(..data.left_out.map(shown))
}

#if data.split != none {
  section[Drift in the rows to score]
  listing(("Column", "Finding", "Periods", "Size of the shift"), data.drift, numeric: (3,), empty: "None found.")
  if data.more_drift > 0 { small[And #data.more_drift smaller shifts.] }
  if data.drift_is_older { parbreak(); small[The latest small changes were checked only for a column that changes meaning.] }
}

#section[How to repeat it]
#listing(("Item", "Value"), data.provenance + data.hashes.map(((label, value)) => ("SHA-256: " + lower(label), hash(value))), widths: (auto, 1fr))
