#import "/paper.typ": *

#show: paper.with(
  title: data.title, kind: "Sampling working paper", subtitle: data.subtitle, reference: data.reference,
  stamp: data.stamp, head: data.head,
)

#section[Conclusion]
#callout(colour: if data.tone == "danger" { raises } else { accent }, text(weight: "semibold", data.conclusion))
#facts(data.results, columns: if data.results.len() == 5 { 5 } else { 3 })
#block(above: 10pt, small(data.basis))

#section[Population and design]
#shown(data.population) #data.drawn
#block(above: 10pt, facts(data.design, columns: 5))
#block(above: 10pt, small[SHA-256 of the population: #hash(data.sha256)])

#section[Items]
#if data.amounts {
  listing(
    ("No.", "Item", "Book value", "Audited", "Misstated by", "Result", "Examined by"), data.items,
    widths: (auto, 3fr, auto, auto, auto, 1.1fr, 1.3fr), numeric: (0, 2, 3, 4),
  )
} else {
  listing(("No.", "Item", "Result", "Examined by"), data.items, widths: (auto, 2fr, 2fr, 1.3fr), numeric: (0,))
}
