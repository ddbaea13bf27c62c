@import dev.onward.Operations
@import dev.onward.Page
@import dev.onward.server.console.view.Frame
@import dev.onward.server.console.view.Links
@import dev.onward.server.console.view.Params
@import dev.onward.server.console.view.Show
@param Frame frame
@param Params query
@param Page<Operations.Action> page
@template.part.page(frame = frame, title = "Actions", section = "Actions", content = @`
<div class="heading"><div><h1>Operators' actions</h1><p class="muted">Who did what, by console, command line, HTTP or Java. Kept for a year.</p></div></div>
<section class="card">
  @if(page.items().isEmpty())
    @template.part.empty(icon = "Actions", title = "No actions yet", content = @`<p>Each pause, replay, retry, edit and discard is recorded here under the name of the token that made it. Give each person a token of their own.</p>`)
  @else
    <table>
      <thead><tr><th>To what</th><th>Action</th><th>Who</th><th class="number">When</th></tr></thead>
      <tbody>
      @for(var action : page.items())
        <tr>
          <td class="lead"><code>${action.subject()}</code>@if(action.original() != null)<small><a href="${Links.message(action.original().id())}">See the original</a></small>@endif</td>
          <td><span class="chip">${action.action()}</span></td>
          <td class="name">${action.actor()}</td>
          <td class="number muted">${Show.time(action.at())}</td>
        </tr>
      @endfor
      </tbody>
    </table>
  @endif
  @template.part.pager(path = "/actions", query = query, page = page)
</section>
`)
