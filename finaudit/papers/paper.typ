// The layout that every working paper shares. Strings from `data` are shown as they are, never evaluated.

#let data = json(bytes(sys.inputs.data))

#let ink = rgb("#17212f")
#let muted = rgb("#566274")
#let line-colour = rgb("#d3d9e2")
#let wash = rgb("#f3f5f8")
#let accent = rgb("#1f3f6e")
#let raises = rgb("#b4372f")
#let lowers = rgb("#23707f")

#let small(body) = text(size: 7.8pt, fill: muted, body)
#let hash(value) = text(font: "DejaVu Sans Mono", size: 6.6pt, value)

// A cell's value. Long runs without a space, such as file names, may break anywhere and so stay in their column.
#let long-run = regex("[!-~\\p{Latin}\\p{Greek}\\p{Cyrillic}]{26,}")
#let shown(value) = if value == none or value == "" {
  text(fill: muted, "–")
} else if type(value) == str and value.contains(long-run) {
  show long-run: run => run.text.clusters().map(box).join()
  value
} else { [#value] }

// `kind` names the paper ("Working paper"), `reference` repeats on each page, `stamp` marks a draft,
// and `head` is the trail's head as one string.
#let paper(title: "", kind: "Working paper", subtitle: none, reference: "", stamp: none, head: none, body) = {
  set document(title: title)
  set text(
    font: ("Inter", "Noto Sans", "Segoe UI", "Helvetica Neue", "Liberation Sans", "Arial", "Libertinus Serif"),
    size: 9pt, fill: ink, lang: "en", region: "GB",
  )
  set par(leading: 0.6em, spacing: 0.9em)
  set page(
    paper: "a4",
    margin: (x: 18mm, top: 22mm, bottom: 22mm),
    header: grid(
      columns: (1fr, auto), gutter: 12pt,
      small(reference), if stamp not in (none, "") { text(size: 7.8pt, weight: "bold", fill: raises, upper(stamp)) },
    ),
    footer: {
      line(length: 100%, stroke: 0.4pt + line-colour)
      v(-4pt)
      grid(
        columns: (1fr, auto), gutter: 12pt,
        small(if head != none [Trail head #hash(head)] else [FinAudit]),
        small(context [Page #counter(page).display("1 of 1", both: true)]),
      )
    },
  )
  show heading.where(level: 1): it => block(
    above: 17pt, below: 8pt, width: 100%, sticky: true, inset: (bottom: 4pt), stroke: (bottom: 0.7pt + accent),
    text(size: 11pt, weight: "semibold", fill: accent, it.body),
  )
  show heading.where(level: 2): it => block(
    above: 12pt, below: 6pt, sticky: true, text(size: 9pt, weight: "semibold", it.body),
  )
  block(below: 9pt, text(size: 8pt, weight: "semibold", tracking: 0.08em, fill: accent, upper(kind)))
  block(below: 9pt, text(size: 19pt, weight: "semibold", shown(title)))
  if subtitle != none { block(below: 12pt, text(size: 10pt, fill: muted, subtitle)) }
  body
}

#let section(title) = heading(level: 1, title)
#let subsection(title) = heading(level: 2, title)

#let callout(body, colour: accent) = block(
  width: 100%, fill: wash, stroke: (left: 2pt + colour), inset: (x: 9pt, y: 8pt), body,
)

// Labelled values side by side: an array of (label, value).
#let facts(pairs, columns: 4) = grid(
  columns: (1fr,) * columns, column-gutter: 10pt, row-gutter: 10pt,
  ..pairs.map(((label, value)) => stack(spacing: 4.5pt, small(label), shown(value))),
)

// A table whose header repeats on each page. `numeric` lists the columns to align right, from 0.
#let listing(header, rows, widths: none, numeric: (), empty: "None.") = if rows.len() == 0 {
  text(fill: muted, empty)
} else {
  set text(size: 8.4pt, number-width: "tabular")
  table(
    columns: if widths == none { (1fr,) + (auto,) * (header.len() - 1) } else { widths },
    align: (x, _) => top + if x in numeric { right } else { left },
    inset: (x: 5pt, y: 5pt),
    stroke: (_, _) => (bottom: 0.4pt + line-colour),
    fill: (_, y) => if y == 0 { wash },
    table.header(..header.map(label => text(size: 7.8pt, weight: "semibold", fill: muted, label))),
    ..rows.flatten().map(shown),
  )
}

// Boxes for those who sign: an array of (role, name, when). An empty name shows as not signed.
#let signatures(signed) = grid(
  columns: (1fr,) * signed.len(), stroke: 0.5pt + line-colour, inset: 9pt,
  ..signed.map(((role, name, when)) => stack(
    spacing: 6pt,
    small(role),
    if name == "" { text(fill: raises)[Not signed] } else { text(size: 10.5pt, weight: "semibold", name) },
    if when != "" { small(shown(when)) },
  )),
)

// A misstatement's `description`, `about` and `amount`, over the `lines` of its correcting entry.
#let misstatement(label, each) = {
  block(sticky: true, above: 12pt, grid(
    columns: (auto, 1fr, auto), gutter: 8pt,
    label, [#text(weight: "medium", shown(each.description)) \ #small(each.about)], strong(each.amount),
  ))
  if each.lines.len() > 0 {
    listing(("Correcting entry", "Debit", "Credit"), each.lines, widths: (1fr, 28mm, 28mm), numeric: (1, 2))
  }
}
