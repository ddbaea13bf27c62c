@import gg.jte.Content
@import dev.onward.server.console.view.Frame
@param Frame frame
@param String title
@param String detail
!{Content card = @`
  <section class="card" role="alert">
    @template.part.empty(icon = "problem", title = title, content = @`
      <p>${detail}</p>
      <a class="button" href="/">Go to the overview</a>
    `)
  </section>
`;}
@if(frame.caller() == null)
  @template.part.document(title = title, content = @`<main class="door">${card}</main>`)
@else
  @template.part.page(frame = frame, title = title, content = card)
@endif
