#let report = json(bytes(sys.inputs.report))
#let colour(name) = rgb(report.colours.at(name))
#let muted = colour("muted")
#let hairline = 0.5pt + colour("rule")
#let queries = report.sections.map(section => section.blocks).flatten().filter(it => it.kind == "evidence").map(it => it.id.text)

#set document(title: report.name)
#set text(font: "Noto Sans CJK JP", size: 9.5pt, lang: report.language, fill: colour("ink"))
#set par(leading: 0.65em, spacing: 1em)
#set text(cjk-latin-spacing: none)
#set page(
  paper: "a4",
  margin: (x: 20mm, top: 16mm, bottom: 19mm),
  footer: context text(8pt, muted)[#report.footer.text #h(1fr) #counter(page).display("1 / 1", both: true)],
)
#show heading: set block(above: 18pt, below: 9pt)
#show heading.where(level: 1): set text(12.5pt)
#show heading.where(level: 2): set text(10pt)
#show heading.where(level: 2): set block(above: 14pt, below: 9pt)
#show raw: set text(font: ("DejaVu Sans Mono", "Noto Sans CJK JP"))

// A name such as fct_daily_store_orders would otherwise run out of its column.
#let breakable(words) = words.replace(regex("[[:graph:]]{22,}"), found => found
  .text
  .replace(regex("[^_.,]{0,17}."), piece => piece.text + "\u{200b}"))

#let span(it) = {
  let words = breakable(it.text)
  let body = if it.style == "strong" {
    strong(words)
  } else if it.style == "code" {
    raw(words)
  } else if it.style == "unverified" {
    highlight(fill: colour("caution"), underline(offset: 2pt, text(colour("warning"), words)))
  } else if it.style == "evidence" {
    let tag = box(fill: colour("wash"), inset: (x: 2.5pt), outset: (y: 2pt), radius: 2pt, text(7pt, muted, weight: "regular", words))
    if queries.filter(id => id == it.text).len() == 1 { link(label(it.text), tag) } else { tag }
  } else {
    words
  }
  if it.url != none { link(it.url, text(colour("accent"), body)) } else if it.tone != none { text(colour(it.tone), body) } else { body }
}
#let spans(all) = all.map(span).join()
#let cell(it) = {
  spans(it.text)
  if it.note.len() > 0 { linebreak() + text(8.5pt, muted, weight: "regular", spans(it.note)) }
}

#let draw-table(it, size) = {
  set text(size)
  let edge = if it.rows.flatten().any(each => each.shade > 0) { 4pt } else { 0pt }
  table(
    columns: it.widths.map(width => width * 1fr),
    align: it.numeric.map(numeric => if numeric { right } else { left }),
    inset: (x, _) => (left: if x > 0 { 10pt - edge } else { 0pt }, right: edge, y: 0.55em),
    stroke: (_, y) => (bottom: if y == 0 { 0.6pt + colour("rest") } else { hairline }),
    table.header(..it.columns.map(column => text(0.9em, muted, cell(column)))),
    ..it.rows.flatten().map(each => table.cell(
      breakable: (each.text + each.note).map(part => part.text.len()).sum(default: 0) > 600,
      fill: if each.shade > 0 { colour("shade" + str(each.shade)) },
      pad(left: each.depth * 1.4em, cell(each)),
    )),
  )
}

#let draw(blocks, size: 9pt) = for (at, it) in blocks.enumerate() {
  // A note stays on the page of what it is about.
  let is-noted = blocks.at(at + 1, default: (:)).at("role", default: none) == "note"
  if it.kind == "paragraph" {
    if it.role == "heading" {
      heading(level: 2, outlined: false, spans(it.text))
    } else if it.role == "warning" {
      block(width: 100%, inset: 8pt, fill: colour("caution"), stroke: (left: 2pt + colour("warning")), text(9.5pt, spans(it.text)))
    } else if it.role == "note" {
      par(text(8.5pt, muted, spans(it.text)))
    } else {
      par(spans(it.text))
    }
  } else if it.kind == "bullets" {
    for (marker, item) in it.markers.zip(it.items) {
      pad(left: item.depth * 1.5em, grid(columns: (1.6em, 1fr), text(muted, marker), cell(item)))
    }
  } else if it.kind == "table" {
    block(breakable: it.rows.len() > 13 or it.rows.flatten().any(each => repr(each).len() > 1500), sticky: is-noted and it.rows.len() <= 13, draw-table(it, size))
  } else if it.kind == "figure" {
    block(sticky: is-noted, image(bytes(it.svg), format: "svg", width: 100%, alt: it.alt))
  } else if it.kind == "code" {
    block(width: 100%, inset: 7pt, radius: 3pt, fill: colour("wash"), text(size, par(leading: 0.38em, raw(it.source))))
  } else if it.kind == "evidence" {
    [#heading(level: 2, outlined: false, [#it.id.text #h(0.5em) #it.purpose.text #h(1fr) #text(8.5pt, muted, weight: "regular", it.facts.text)]) #label(it.id.text)]
    draw(it.blocks, size: 7.5pt)
  }
}

#if report.conclusion.len() == 0 {
  text(20pt, strong(report.title.text))
  parbreak()
  text(12pt, muted, report.subtitle.text)
} else {
  grid(
    columns: (1fr, auto),
    column-gutter: 12pt,
    align: horizon,
    text(11.5pt)[#strong(report.title.text) #h(0.5em) #text(muted, report.subtitle.text)],
    if report.verdict != none {
      let tone = colour(if report.verdict.tone == none { "muted" } else { report.verdict.tone })
      box(stroke: 0.7pt + tone, radius: 9pt, inset: (x: 9pt, y: 5pt), text(8.5pt, tone, strong(report.verdict.text)))
    },
  )
  block(above: 18pt, below: 20pt, {
    let (text: main, note: asides) = report.statement
    par(if report.wordy { text(12.5pt, spans(main)) } else { text(14pt, strong(spans(main))) })
    if asides.len() > 0 { par(text(10.5pt, spans(asides))) }
    v(4pt)
    draw(report.support)
  })
  if report.headlines.len() > 0 { block(width: 100%, inset: (y: 12pt), below: 16pt, stroke: (y: hairline), grid(
    columns: report.headlines.map(_ => (auto, 1fr)).flatten(),
    ..report.headlines.map(it => ([#text(8.5pt, muted, it.label) \ #text(17pt, weight: "bold", cell(it.value))], [])).flatten(),
  )) }
}

#draw(report.opening)
#for section in report.sections {
  if section.blocks.any(it => it.kind == "evidence") { pagebreak(weak: true) }
  heading(section.title.text)
  draw(section.blocks)
}
