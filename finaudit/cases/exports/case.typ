#import "/paper.typ": *

#show: paper.with(
  title: data.title, subtitle: data.subtitle, reference: data.reference, stamp: data.stamp, head: data.head,
)

#facts(data.subject)

#if data.self_review {
  v(4pt)
  callout(colour: raises)[
    *Self-review.* One person works this portfolio alone, and both prepares and approves its cases. Nobody
    else has reviewed this working paper.
  ]
}

#section[Conclusion]
#if data.conclusion == "" { text(fill: muted)[No conclusion has been written yet.] } else {
  callout[#text(size: 11pt, weight: "semibold", data.conclusion) #h(6pt) #text(fill: muted, data.meaning)]
}
#if data.rationale != "" { shown(data.rationale) }
#if data.misstatement.len() > 0 { block(above: 12pt, breakable: false, facts(data.misstatement)) }
#if data.management_response != "" {
  subsection[Management's response]
  shown(data.management_response)
}
#if data.outcome != "" {
  subsection[Outcome recorded by the reviewer]
  data.outcome
}

#if data.misstatements.len() > 0 { section[Misstatements] }
#for (n, each) in data.misstatements.enumerate(start: 1) { misstatement([M#n], each) }

#section[Why it was selected]
#data.selection

#if data.reasons.len() > 0 { enum(..data.reasons.map(shown)) }

#if data.waterfall.len() > 0 {
  let track(bar) = box(width: 100%, height: 9pt, inset: (left: 8pt), place(
    dx: bar.left * 1%,
    rect(width: calc.max(bar.width, 0.4) * 1%, height: 9pt, fill: (total: accent, up: raises, down: lowers).at(bar.kind)),
  ))
  block(breakable: false, above: 13pt, {
    subsection[How the score adds up]
    set text(size: 8.4pt, number-width: "tabular")
    grid(
      columns: (2fr, 1fr, 15mm), inset: (y: 3.4pt), align: (left + horizon, horizon, right + horizon),
      stroke: (bottom: 0.3pt + line-colour),
      ..data.waterfall.map(bar => (
        text(weight: if bar.kind == "total" { "semibold" } else { "regular" }, shown(if bar.sentence == "" { bar.label } else { bar.sentence })),
        track(bar),
        bar.text,
      )).flatten(),
    )
  })
}
#small[A score is a reason to look, not a finding. #data.provenance]

#if data.risks.len() > 0 {
  section[Risk by assertion]
  listing(("Assertion", "Risk", "Why"), data.risks, widths: (auto, auto, 1fr))
}

#section[Procedures]
#listing(
  ("", "Procedure and result", "Assertion", "Status"),
  data.procedures.enumerate(start: 1).map(((n, step)) => (
    [P#n],
    {
      text(weight: "medium", shown(step.text))
      if step.result != "" { block(above: 6pt, shown(step.result)) }
      if step.evidence != "" { block(above: 6pt, small[Evidence: #step.evidence]) }
    },
    step.assertion,
    [#step.status #if step.performed != "" [\ #small(step.performed)]],
  )),
  widths: (auto, 1fr, 25mm, 28mm),
)

#section[Evidence]
#listing(
  ("", "File and SHA-256", "Size", "Attached"),
  data.evidence.enumerate(start: 1).map(((n, file)) => (
    [E#n],
    {
      text(weight: "medium", shown(file.name))
      if file.remark != "" [ \ #shown(file.remark)]
      [ \ #hash(file.sha256)]
    },
    file.size,
    small(file.added),
  )),
  widths: (auto, 1fr, auto, 32mm), numeric: (2,), empty: "No file is attached.",
)

#if data.review_notes.len() > 0 {
  section[Review notes]
  listing(
    ("Raised", "Cleared"),
    data.review_notes.map(note => (
      [#shown(note.text) \ #small(note.raised)],
      if note.cleared == "" { text(fill: raises)[Not cleared] } else [#shown(note.response) \ #small(note.cleared)],
    )),
    widths: (1fr, 1fr),
  )
}

#block(breakable: false, above: 17pt, {
  section[Sign-offs]
  signatures(data.signatures)
  if data.preparers.len() > 1 { small[All preparers: #data.preparers.join(", ").] }
})
#if data.sign_offs.len() > 0 {
  v(4pt)
  listing(("When", "Who", "What"), data.sign_offs, widths: (auto, auto, 1fr))
}

#if data.addenda.len() > 0 {
  section[Addenda after the seal]
  listing(("Who and when", "Why", "Addition"), data.addenda, widths: (34mm, 1fr, 2fr))
}

#if data.notes.len() > 0 {
  section[Appendix: notes of the team]
  listing(("Who and when", "Note"), data.notes, widths: (34mm, 1fr))
}

#if data.peers.len() > 0 {
  section[Appendix: against its peers, when the case was opened]
  block(sticky: true, small(data.peer_group))
  listing(("Figure", "Entity", "Peer median", "Middle 80% of peers", "Percentile"), data.peers, numeric: (1, 2, 3, 4))
}

#if data.figures.len() > 0 {
  section[Appendix: figures, when the case was opened]
  if data.unit != "" { block(sticky: true, small(data.unit)) }
  let half = calc.ceil(data.figures.len() / 2)
  grid(
    columns: (1fr, 1fr), gutter: 14pt,
    ..data.figures.chunks(half).map(rows => listing(("Figure", "Value"), rows, widths: (3fr, 2fr), numeric: (1,))),
  )
}
